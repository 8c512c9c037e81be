load("//tools/bazel:cc.bzl", "randen_cc_test")

randen_cc_test(
    name = "paper_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//core",
        "//core/trivium",
    ],
)
