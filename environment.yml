# Everything that builds, tests and lints randend. ./dev installs it on first use.
# After a change, run ./dev lock.
name: randend
channels:
  - conda-forge
dependencies:
  # Build
  - bazel=7.7.1
  - clangxx=22.1.0
  - compiler-rt=22.1.0
  - libstdcxx-devel_linux-64=16.2.0
  - lld=22.1.6
  - pkg-config=0.29.2
  - sysroot_linux-64=2.34
  # Libraries. Bazel's package holds gRPC, Protocol Buffers and Abseil at these versions.
  - libabseil=20260107.1
  - libboost-headers=1.90.0
  - libevent=2.1.12
  - libgrpc=1.78.1
  - libprotobuf=6.33.5
  - libsodium=1.0.22
  - libutf8proc=2.11.3
  - openssl=3.6.5
  - prometheus-cpp=1.3.0
  # Clients
  - go-nocgo=1.26.3
  - grpcio=1.78.1
  - numpy=2.5.4
  - pip=26.2.1
  - protobuf=6.33.5
  - python=3.12.15
  - python-build=1.6.1
  - setuptools=84.0.0
  # Tests and benchmarks
  - benchmark=1.9.5
  - cryptography=50.0.2
  - gmock=1.17.0
  - grpcurl=1.9.3
  - gtest=1.17.0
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
  - clang-tools=22.1.0
  - mypy=1.20.0
  - ruff=0.16.9
  - shellcheck=0.11.0
  - types-protobuf=7.34.1.20260518
