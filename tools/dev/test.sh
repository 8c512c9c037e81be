# shellcheck shell=bash
# Run the unit, model, end-to-end and client tests, a short fuzz, and a few under ASan
bazel test //...
# More workers than cores, since many tests wait for a daemon's timers.
python -m pytest -q --numprocesses="$(($(nproc) + 3))" --dist=loadfile
./dev test-go
./dev wasm --check
./dev test-typescript
./dev test-java
./dev fuzz
./dev sanitize quick
