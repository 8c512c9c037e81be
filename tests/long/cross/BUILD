load("//tools/bazel:cc.bzl", "randen_cc_binary", "randen_cc_library")

randen_cc_library(
    name = "questions",
    hdrs = ["questions.h"],
    visibility = ["//tests/tools/bench:__pkg__"],
    deps = ["//core/distributions"],
)

randen_cc_binary(
    name = "probe",
    srcs = ["probe.cc"],
    deps = [
        ":questions",
        "//core",
    ],
)
