load("//tools/bazel:cc.bzl", "randen_cc_binary", "randen_cc_library", "randen_cc_test")

randen_cc_library(
    name = "log",
    srcs = ["log.cc"],
    hdrs = ["log.h"],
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

randen_cc_binary(
    name = "randend",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = [
            "*_test.cc",
            "log.*",
        ],
    ),
    visibility = ["//visibility:public"],
    deps = [
        ":log",
        "//core",
        "//core/requests",
        "//server/admission",
        "//server/callers",
        "//server/connections",
        "//server/http",
        "//server/loops",
        "//server/metrics",
        "//server/rpc",
        "@randend_env//:absl",
        "@randend_env//:grpc",
    ],
)
