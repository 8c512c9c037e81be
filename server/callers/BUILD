load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "callers",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//server:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core",
        "//core/requests",
        "//proto:callers",
        "//server:log",
        "@randend_env//:absl",
        "@randend_env//:protobuf",
    ],
)

randen_cc_test(
    name = "callers_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":callers",
        "//core/testing",
    ],
)
