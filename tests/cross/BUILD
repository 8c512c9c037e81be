load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "probe",
    srcs = ["probe.cc"],
    deps = ["//core"],
)
