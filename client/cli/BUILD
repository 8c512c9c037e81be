load("//tools/bazel:cc.bzl", "randen_cc_binary", "randen_cc_library")

# The API's descriptor with its comments, as the bytes of an array. `numbers` shows them as help.
genrule(
    name = "commented_descriptor",
    srcs = ["//proto:randen/v1/random.proto"],
    outs = ["commented_descriptor.inc"],
    cmd = """$(location @randend_env//:protoc) --proto_path=$$(dirname $<) --include_source_info \
        --descriptor_set_out=/dev/stdout $< | od -An -v -tu1 | sed 's/[0-9]\\+/&,/g' >$@""",
    tools = ["@randend_env//:protoc"],
)

# launcher.cc says why the program has three parts.
randen_cc_binary(
    name = "randen",
    srcs = [
        "launcher.cc",
        "main.h",
    ],
    data = [":libraries"],
    linkopts = [
        "-Wl,-rpath,$$ORIGIN",
        "-ldl",
        # An older glibc and the sanitizers expect these two to be there from the start.
        "-lpthread",
        "-lstdc++",
    ],
    visibility = ["//visibility:public"],
)

filegroup(
    name = "libraries",
    srcs = [
        ":libranden_cli.so",
        ":libranden_cli_grpc.so",
    ],
    visibility = ["//visibility:public"],
)

# Start-up is mostly the loader's work. These flags spare it the libraries that are never called,
# and the search for our own functions.
QUICK_LOADING = [
    "-Wl,--as-needed",
    "-Wl,-Bsymbolic-functions",
]

randen_cc_binary(
    name = "libranden_cli.so",
    srcs = ["no_server.cc"],
    linkopts = QUICK_LOADING + ["-lprotobuf"],
    linkshared = True,
    deps = [":commands"],
)

GRPC_SOURCES = [
    "load.cc",
    "server.cc",
]

randen_cc_binary(
    name = "libranden_cli_grpc.so",
    srcs = GRPC_SOURCES,
    # The loader searches for each symbol library by library, in this order. These define the most,
    # and would otherwise come behind Abseil's.
    linkopts = QUICK_LOADING + [
        "-lgrpc",
        "-lprotobuf",
        "-lgrpc++",
    ],
    linkshared = True,
    deps = [
        ":commands",
        "//client/cpp",
        "@randend_env//:openssl",
    ],
)

randen_cc_library(
    name = "commands",
    srcs = glob(
        ["**/*.cc"],
        exclude = GRPC_SOURCES + [
            "launcher.cc",
            "no_server.cc",
        ],
    ) + ["commented_descriptor.inc"],
    hdrs = glob(["**/*.h"]),
    deps = [
        "//client/cpp:in_process",
        "//core:descriptor",
        "//core/distributions",
        "//core/rng",
        "//core/shares",
        # Empty but in a sanitizer's build. Bazel adds it only to programs, and the launcher's copy
        # doesn't stand in front of libraries that are loaded later.
        "@bazel_tools//tools/cpp:link_extra_libs",
        "@randend_env//:unicode",
    ],
    alwayslink = True,
)
