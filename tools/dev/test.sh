# shellcheck shell=bash
# Run the unit, model, end-to-end and client tests
bazel test //...
python -m pytest -q
./dev test-go
