load("//tools/bazel:cc.bzl", "randen_cc_library")

randen_cc_library(
    name = "cpp",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//core",
        "//proto:service",
        "//server/draws",
        "@randend_env//:absl",
        "@randend_env//:grpc",
        "@randend_env//:utf8",
    ],
)
