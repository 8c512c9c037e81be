# shellcheck shell=bash
# Test the TypeScript client, its npm package and the web page; arguments go to `node --test`
source tools/env/typescript.sh
bazel build //server:randend //client/cli:randen
if (($# == 0)); then
  python -m pytest -q tests/long/conformance/test_connect.py
fi
cd client/typescript || exit
(($# > 0)) || set -- test/*.test.js
node --expose-gc --test --test-reporter=spec "$@"
