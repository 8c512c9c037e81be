load("//tools/bazel:cc.bzl", "randen_cc_library")

randen_cc_library(
    name = "draws",
    srcs = [
        "draws.cc",
        "per_unit.cc",
    ],
    hdrs = [
        "draws.h",
        "per_unit.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//core:status_macros",
        "//core/distributions",
        "//core/engine",
        "//core/keys",
        "//core/sampling",
        "@randend_env//:absl",
    ],
)
