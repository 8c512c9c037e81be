load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "sampling",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//core:status_macros",
        "//core/engine",
        "//core/keys",
        "//core/randen",
        "@randend_env//:absl",
        "@randend_env//:sodium",
        "@randend_env//:utf8",
    ],
)

randen_cc_test(
    name = "sampling_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":sampling",
        "//core/testing",
        "@randend_env//:unicode",
    ],
)
