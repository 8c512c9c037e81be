load("//tools/bazel:cc.bzl", "randen_cc_binary", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "log",
    srcs = ["log.cc"],
    hdrs = [
        "condition.h",
        "log.h",
    ],
    visibility = ["//server:__subpackages__"],
    deps = [
        "@randend_env//:absl",
        "@randend_env//:protobuf",
    ],
)

randen_cc_test(
    name = "log_test",
    srcs = ["log_test.cc"],
    deps = [":log"],
)

randen_cc_library(
    name = "testing",
    hdrs = ["testing.h"],
    visibility = [
        "//server:__subpackages__",
        "//tests/quick/fuzz:__pkg__",
    ],
    deps = ["//server/calls"],
)

randen_cc_binary(
    name = "randend",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*_test.cc",
            "condition.h",
            "log.*",
            "testing.h",
        ],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":log",
        "//server/grpc",
        "//server/http",
    ],
)
