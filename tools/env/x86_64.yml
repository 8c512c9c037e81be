# What the packages for x86_64 are built against, and ship. Its glibc runs on every such CPU.
name: randend-x86_64
target: linux-64
channels:
  - conda-forge
dependencies:
  - libabseil=20260526.0
  - libboost-headers=1.90.0
  - libgcc-devel_linux-64
  - libgrpc=1.83.1
  - libprotobuf=7.35.1
  - libsodium=1.0.22
  - libstdcxx-devel_linux-64
  - libutf8proc=2.11.3
  - openssl=3.5
  - prometheus-cpp=1.3.0
  - sysroot_linux-64=2.28
