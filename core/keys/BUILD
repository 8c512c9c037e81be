load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "keys",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//core:descriptor",
        "//core:status_macros",
        "@randend_env//:absl",
        "@randend_env//:sodium",
        "@randend_env//:utf8",
    ],
)

randen_cc_test(
    name = "keys_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":keys",
        "//core/testing",
    ],
)
