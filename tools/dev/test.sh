# shellcheck shell=bash
# Run the unit, model, end-to-end and client tests
bazel test //...
python -m pytest -q
(cd client/go && CGO_ENABLED=1 go test -race ./...)
