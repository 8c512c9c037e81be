# shellcheck shell=bash
# Write the relocatable tarball, the Python wheel and the OCI image to dist/
use_tools tools/env/package.yml
bazel build //server:randend //client/cli:randen //deploy/package:randen_core
exec python -m deploy.package
