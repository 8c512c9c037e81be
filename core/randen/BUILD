load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

# Only a kernel's own file gets its CPU's flags. Elsewhere the file compiles to nothing.
KERNELS = {
    "aesni": (
        "x86_64",
        ["-maes"],
    ),
    "armv8": (
        "aarch64",
        ["-march=armv8-a+crypto"],
    ),
    "portable": (
        "x86_64",
        ["-Wno-psabi"],
    ),
    "power8": (
        "ppc64le",
        ["-mcpu=power8"],
    ),
    "vaes256": (
        "x86_64",
        [
            "-mvaes",
            "-mavx2",
        ],
    ),
    "vaes512": (
        "x86_64",
        [
            "-mvaes",
            "-mavx512f",
        ],
    ),
}

[
    randen_cc_library(
        name = "kernel_" + name,
        srcs = ["kernel_%s.cc" % name],
        copts = select({
            "@platforms//cpu:" + cpu: flags,
            "//conditions:default": [],
        }),
        deps = [":kernel_template"],
    )
    for name, (cpu, flags) in KERNELS.items()
]

randen_cc_library(
    name = "kernel_template",
    srcs = ["software_aes.cc"],
    hdrs = [
        "kernel.h",
        "kernel_template.h",
        "software_aes.h",
    ],
)

randen_cc_library(
    name = "randen",
    srcs = ["dispatch.cc"],
    hdrs = [
        "dispatch.h",
        "kernel.h",
        "vectorized.h",
    ],
    visibility = ["//visibility:public"],
    deps = [":kernel_" + name for name in KERNELS] + ["@randend_env//:absl"],
)

randen_cc_test(
    name = "randen_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        ":randen",
        "//core/testing",
        "@randend_env//:absl_random",
    ],
)
