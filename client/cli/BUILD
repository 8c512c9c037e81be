load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "randen",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    visibility = ["//visibility:public"],
    deps = [
        "//client/cpp",
        "//core/shares",
    ],
)
