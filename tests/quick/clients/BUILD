load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "cpp_driver",
    srcs = ["cpp_driver.cc"],
    deps = ["//client/cpp"],
)
