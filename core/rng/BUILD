load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

exports_files(["c_api.h"])

# This is also compiled to WebAssembly, so it uses no Protocol Buffers, threads or system calls.
randen_cc_library(
    name = "rng",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//core:status_macros",
        "//core/distributions",
        "//core/draws",
        "//core/engine",
        "//core/keys",
        "//core/randen",
        "//core/sampling",
        "//core/session",
        "@randend_env//:absl",
        "@randend_env//:sodium",
        "@randend_env//:utf8",
    ],
)

randen_cc_test(
    name = "rng_test",
    srcs = glob(["*_test.cc"]),
    data = ["//tests/vectors:rng_v1.json"],
    deps = [
        ":rng",
        "//core/testing",
        "@randend_env//:protobuf",
    ],
)
