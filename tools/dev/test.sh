# shellcheck shell=bash
# Run the unit, model, end-to-end and client tests, and a short fuzz
bazel test //...
python -m pytest -q
./dev test-go
./dev fuzz
