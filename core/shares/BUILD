load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "shares",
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
        "@randend_env//:absl",
        "@randend_env//:sodium",
    ],
)

randen_cc_test(
    name = "shares_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":shares",
        "//core/testing",
    ],
)
