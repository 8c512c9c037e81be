load("//tools/bazel:cc.bzl", "randen_cc_library")

randen_cc_library(
    name = "testing",
    testonly = True,
    hdrs = glob(["*.h"]),
    visibility = ["//:__subpackages__"],
    deps = ["//core"],
)
