load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "randen",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = ["//server/draws"],
)
