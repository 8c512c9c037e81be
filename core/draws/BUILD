load("//tools/bazel:cc.bzl", "randen_cc_library")

randen_cc_library(
    name = "draws",
    srcs = ["draws.cc"],
    hdrs = ["draws.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//core:status_macros",
        "//core/distributions",
        "//core/engine",
        "//core/sampling",
        "@randend_env//:absl",
    ],
)
