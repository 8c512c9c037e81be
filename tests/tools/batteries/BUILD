load("//tools/bazel:cc.bzl", "randen_cc_binary")

[
    randen_cc_binary(
        name = name,
        srcs = [name + ".cc"],
        tags = ["manual"],
        deps = ["//core"],
    )
    for name in [
        "first_bytes",
        "rng_heads",
    ]
]
