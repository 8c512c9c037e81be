load("//tools/bazel:cc.bzl", "randen_cc_library")

randen_cc_library(
    name = "rpc",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//server:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core",
        "//proto:service",
        "//server/draws",
        "//server/metrics",
        "@randend_env//:absl",
        "@randend_env//:grpc",
    ],
)
