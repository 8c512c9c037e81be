load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

PUBLIC_HEADERS = [
    "arguments.h",
    "numbers.h",
    "seeded.h",
    "seeds.h",
    "table.h",
]

randen_cc_library(
    name = "distributions",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS + [
            "*_test.cc",
            "testing.h",
        ],
    ),
    hdrs = PUBLIC_HEADERS,
    visibility = ["//visibility:public"],
    deps = [
        "//core:status_macros",
        "//core/engine",
        "//core/keys",
        "//core/randen",
        "//core/sampling",
        "@randend_env//:absl",
    ],
)

randen_cc_test(
    name = "distributions_test",
    srcs = glob(["*_test.cc"]) + ["testing.h"],
    deps = [
        ":distributions",
        "//core/testing",
    ],
)
