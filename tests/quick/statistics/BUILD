load("//tools/bazel:cc.bzl", "randen_cc_test")

randen_cc_test(
    name = "statistics_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    deps = [
        "//core",
        "//core/testing",
    ],
)
