load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "first_bytes",
    srcs = ["first_bytes.cc"],
    tags = ["manual"],
    deps = ["//core"],
)
