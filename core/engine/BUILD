load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "engine",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ) + ["self_test.cc"],
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//core:status_macros",
        "//core/keys",
        "//core/randen",
        "@randend_env//:absl",
        "@randend_env//:sodium",
    ],
)

randen_cc_test(
    name = "engine_test",
    srcs = glob(
        ["*_test.cc"],
        exclude = ["self_test.cc"],
    ),
    deps = [":engine"],
)
