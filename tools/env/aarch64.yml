# What the packages for aarch64 are built against, and ship. Its glibc runs on every such CPU.
name: randend-aarch64
target: linux-aarch64
channels:
  - conda-forge
dependencies:
  - libabseil=20260107.1
  - libboost-headers=1.90.0
  - libgcc-devel_linux-aarch64
  - libgrpc=1.78.0
  - libprotobuf=6.33.5
  - libsodium=1.0.20
  - libstdcxx-devel_linux-aarch64
  - libutf8proc=2.11.3
  - openssl=3
  - prometheus-cpp=1.3.0
  - sysroot_linux-aarch64=2.28
