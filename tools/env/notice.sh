# shellcheck shell=bash
# Sets RANDEN_NOTICE_DIR to a folder whose NOTICE has the licences of the WebAssembly module's libraries.
notice=$RANDEN_CACHE/notice-$(digest client/go/rng/NOTICE deploy/package/notice.py tools/env/locks/{cxx,wasm}.txt)
wasm_env=$(env_prefix tools/env/wasm.yml)
RANDEN_NOTICE_DIR=$(once "$notice" python -m deploy.package.notice "$wasm_env" "$notice")
export RANDEN_NOTICE_DIR
