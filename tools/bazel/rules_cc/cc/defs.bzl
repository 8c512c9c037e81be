"""The three rules that Bazel's generated C++ toolchain loads. Bazel 7 has them built in."""

cc_library = native.cc_library
cc_toolchain = native.cc_toolchain
cc_toolchain_suite = native.cc_toolchain_suite
