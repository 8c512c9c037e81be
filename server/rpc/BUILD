load("//tools/bazel:cc.bzl", "randen_cc_library")

# Apart, so that the fuzzer need not build the service.
randen_cc_library(
    name = "wire",
    srcs = ["wire.cc"],
    hdrs = ["wire.h"],
    visibility = ["//tests/fuzz:__pkg__"],
    deps = [
        "//core/requests",
        "@randend_env//:absl",
        "@randend_env//:grpc",
    ],
)

randen_cc_library(
    name = "rpc",
    srcs = glob(
        ["*.cc"],
        exclude = ["wire.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["wire.h"],
    ),
    visibility = [
        "//server:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":wire",
        "//core",
        "//core/requests",
        "//proto:service",
        "//server/admission",
        "//server/connections",
        "//server/metrics",
        "@randend_env//:absl",
        "@randend_env//:grpc",
    ],
)
