load("//tools/bazel:cc.bzl", "randen_cc_binary")

randen_cc_binary(
    name = "randen",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # Start-up is mostly the loader's search for symbols, library by library in this order. These
    # four define most of them, and would otherwise come behind Abseil's eighty.
    linkopts = [
        "-lgrpc",
        "-lprotobuf",
        "-lstdc++",
        "-lgrpc++",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//client/cpp",
        "//core/shares",
        "@randend_env//:openssl",
    ],
)
