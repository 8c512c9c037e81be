load("//tools/bazel:cc.bzl", "randen_cc_binary", "randen_cc_library")

# Only ./dev bench builds these. Peers get every instruction of this CPU; core is built as it ships.
NATIVE = [
    "-march=native",
    "-Wno-psabi",
]

randen_cc_library(
    name = "measure",
    hdrs = [
        "measure.h",
        "pcg64.h",
    ],
    deps = [
        "@randend_env//:absl",
        "@randend_env//:benchmark",
    ],
)

[
    randen_cc_binary(
        name = name,
        srcs = [name + ".cc"],
        copts = NATIVE,
        tags = ["manual"],
        deps = [
            ":measure",
            "//core",
        ] + deps,
    )
    for name, deps in {
        "fill": ["@randend_env//:openssl"],
        "prime_field": [],
        "samplers": [],
        "trivium": ["//core/trivium"],
    }.items()
]

randen_cc_binary(
    name = "cpp_client",
    srcs = ["cpp_client.cc"],
    tags = ["manual"],
    deps = [
        ":measure",
        "//client/cpp",
    ],
)
