# With tools/env/cxx.yml, all that builds, tests and lints randend. ./dev installs it on first use.
# After a change, run ./dev lock.
name: randend
channels:
  - conda-forge
dependencies:
  # Build
  - bazel=8.7.0
  - openssl=3.5.9
  # Clients
  - go-nocgo=1.26.3
  - grpcio=1.78.1
  - numpy=2.5.4
  - pip=26.2.1
  # Its protoc also writes the C++ for Arm, so it follows tools/env/aarch64.yml.
  - protobuf=6.33.5
  - python=3.12.15
  - python-build=1.6.1
  - setuptools=84.0.0
  # Tests and benchmarks
  - cryptography=50.0.2
  - grpcurl=1.9.3
  - mpmath=1.4.1
  - pandas=3.0.6
  - polars=1.44.2
  - pyarrow-core=24.0.0
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - pyyaml=6.0.3
  - scipy=1.18.1
  # Lint
  - buf=1.66.0
  - buildifier=8.5.1
  - mypy=1.20.0
  - ruff=0.16.9
  - shellcheck=0.11.0
  - types-protobuf=7.34.1.20260518
# Bazel's package asks for these, but only Java rules run them.
left_out:
  - ijar=8.7.0
  - singlejar=8.7.0
