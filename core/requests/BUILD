load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

PUBLIC_HEADERS = [
    "delimited.h",
    "drawer.h",
    "error_detail.h",
    "limits.h",
    "plan.h",
    "repeats.h",
    "reply_buffer.h",
    "result_stream.h",
    "rpcs.h",
    "session_proto.h",
]

randen_cc_library(
    name = "requests",
    srcs = glob(
        [
            "*.cc",
            "*.h",
        ],
        exclude = PUBLIC_HEADERS + ["*_test.cc"],
    ),
    hdrs = PUBLIC_HEADERS,
    visibility = [
        "//client:__subpackages__",
        "//server:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//core",
        "//proto:messages",
        "@randend_env//:absl",
    ],
)

randen_cc_test(
    name = "requests_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":requests",
        "//core/testing",
    ],
)
