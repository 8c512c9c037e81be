load("//tools/bazel:cc.bzl", "randen_cc_library")

package(default_visibility = ["//visibility:public"])

# All but core/requests, so it needs no Protocol Buffers.
randen_cc_library(
    name = "core",
    deps = [
        ":status_macros",
        ":version",
        "//core/distributions",
        "//core/draws",
        "//core/engine",
        "//core/keys",
        "//core/randen",
        "//core/rng",
        "//core/sampling",
        "//core/session",
        "//core/shares",
    ],
)

randen_cc_library(
    name = "status_macros",
    hdrs = ["status_macros.h"],
    deps = ["@randend_env//:absl"],
)

randen_cc_library(
    name = "descriptor",
    hdrs = ["descriptor.h"],
)

genrule(
    name = "version_header",
    srcs = ["//:VERSION"],
    outs = ["version.h"],
    cmd = """printf '#pragma once\\nnamespace randen {\\ninline constexpr char kVersion[] = "%s";\\n}\\n' $$(cat $<) > $@""",
)

randen_cc_library(
    name = "version",
    hdrs = ["version.h"],
)
