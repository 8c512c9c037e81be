load("//tools/bazel:cc.bzl", "randen_cc_binary")

# These build only with --config=asan. ./dev fuzz runs them.
[
    randen_cc_binary(
        name = name,
        srcs = [name + "_fuzzer.cc"] + more_srcs,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = deps,
    )
    for name, more_srcs, deps in [
        (
            "callers",
            [],
            [
                "//proto:callers",
                "//server/callers",
            ],
        ),
        (
            "gate",
            [],
            [
                "//server:testing",
                "//server/grpc",
            ],
        ),
        (
            "http",
            [],
            [
                "//server:testing",
                "//server/http",
            ],
        ),
        (
            "key_file",
            [],
            ["//core/keys"],
        ),
        (
            "record",
            [],
            [
                "//core",
                "@randend_env//:protobuf",
            ],
        ),
        (
            "request",
            [
                "mutate_message.h",
                "number_checks.h",
                "reply_checks.h",
                "slices.h",
            ],
            [
                "//core/requests",
                "//server/calls",
            ],
        ),
        (
            "token",
            [],
            ["//core/requests"],
        ),
    ]
]
