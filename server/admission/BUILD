load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "admission",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//server:__subpackages__"],
    deps = [
        "//core/requests",
        "//server:log",
        "//server/callers",
        "//server/metrics",
        "@randend_env//:absl",
    ],
)

randen_cc_test(
    name = "admission_test",
    srcs = glob(["*_test.cc"]),
    deps = [":admission"],
)
