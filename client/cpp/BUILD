load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

REMOTE_FILES = [
    "channel.cc",
    "remote.cc",
    "retries.h",
]

TEST_FILES = glob(["*_test.cc"]) + ["test_support.h"]

# All but Client::Connect. It links neither gRPC nor OpenSSL.
randen_cc_library(
    name = "in_process",
    srcs = glob(
        ["*.cc"],
        exclude = REMOTE_FILES + TEST_FILES,
    ),
    hdrs = glob(
        ["*.h"],
        exclude = REMOTE_FILES + TEST_FILES,
    ),
    visibility = ["//visibility:public"],
    deps = [
        "//core",
        "//core/requests",
        "//proto:messages",
        "@randend_env//:absl",
        "@randend_env//:utf8",
    ],
)

randen_cc_library(
    name = "cpp",
    srcs = REMOTE_FILES,
    visibility = ["//visibility:public"],
    deps = [
        ":in_process",
        "//proto:service",
        "@randend_env//:grpc",
        "@randend_env//:openssl",
    ],
)

randen_cc_test(
    name = "client_test",
    srcs = TEST_FILES,
    data = [
        "//server:randend",
        "//tests/vectors:rpc",
    ],
    deps = [
        ":cpp",
        "//core/testing",
    ],
)
