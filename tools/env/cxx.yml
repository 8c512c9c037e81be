# The C++ compiler and the libraries of the development build. They stand apart from
# environment.yml, whose Bazel, grpcio and Arrow would hold gRPC and its libraries back.
name: randend-cxx
channels:
  - conda-forge
dependencies:
  # Tools
  - clang-tools=22.1.0
  - clangxx=22.1.0
  - compiler-rt=22.1.0
  - libstdcxx-devel_linux-64=16.2.0
  - lld=22.1.6
  - pkg-config=0.29.2
  - sysroot_linux-64=2.34
  # Libraries
  - libabseil=20260526.0
  - libboost-headers=1.90.0
  - libgrpc=1.83.1
  - libprotobuf=7.35.1
  - libsodium=1.0.22
  - libutf8proc=2.11.3
  - openssl=3.5.9
  - prometheus-cpp=1.3.0
  # Tests and benchmarks
  - benchmark=1.9.5
  - gmock=1.17.0
  - gtest=1.17.0
