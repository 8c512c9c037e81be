# shellcheck shell=bash
# Regenerate tests/vectors from the Python model
exec python -m tests.tools.vectors.generate
