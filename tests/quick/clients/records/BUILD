load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "request",
    srcs = ["request.cc"],
    deps = ["//client/cpp"],
)
