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

IN_PROCESS = {
    "fill": ["@randend_env//:openssl"],
    "prime_field": [],
    "samplers": [],
    "trivium": ["//core/trivium"],
    "workloads": ["@randend_env//:openssl"],
}

[
    randen_cc_binary(
        name = name,
        srcs = [name + ".cc"],
        # The standard library has Philox from C++26 on.
        copts = NATIVE + (["-std=c++26"] if name == "workloads" else []),
        tags = ["manual"],
        deps = [
            ":measure",
            "//core",
        ] + deps,
    )
    for name, deps in IN_PROCESS.items()
]

randen_cc_binary(
    name = "distributions",
    srcs = ["distributions.cc"],
    tags = ["manual"],
    deps = [
        "//core",
        "//tests/long/cross:questions",
    ],
)

CLIENTS = [
    "cpp_client",
    "rng",
]

[
    randen_cc_binary(
        name = name,
        srcs = [name + ".cc"],
        tags = ["manual"],
        deps = [
            ":measure",
            "//client/cpp",
        ],
    )
    for name in CLIENTS
]

randen_cc_binary(
    name = "empty_server",
    srcs = ["empty_server.cc"],
    tags = ["manual"],
    deps = ["//proto:service"],
)

filegroup(
    name = "all_programs",
    srcs = IN_PROCESS.keys() + CLIENTS + [
        "distributions",
        "empty_server",
    ],
    tags = ["manual"],
)
