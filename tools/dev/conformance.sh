# shellcheck shell=bash
# Take the vectors through six languages and grpcurl, and run and lint the examples
bazel build //server:randend //client/python-engine
exec python -m pytest --verbose tests/long/conformance "$@"
