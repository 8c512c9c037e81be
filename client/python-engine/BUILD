load("//tools/bazel:cc.bzl", "randen_cc_binary")

PYTHON_FILES = glob(["src/randen_engine/*"])

# The whole package. To import it, put bazel-bin/client/python-engine on Python's path.
filegroup(
    name = "python-engine",
    srcs = [
        ":python_files",
        ":randen_engine/_native.abi3.so",
    ],
)

genrule(
    name = "python_files",
    srcs = PYTHON_FILES,
    outs = [file.removeprefix("src/") for file in PYTHON_FILES],
    cmd = "cp $(SRCS) $(RULEDIR)/randen_engine",
)

randen_cc_binary(
    name = "randen_engine/_native.abi3.so",
    srcs = glob([
        "native/*.cc",
        "native/*.h",
    ]),
    linkopts = [
        # Every library that stays linked is loaded at each import, and goes into the wheel.
        "-Wl,--as-needed",
        "-Wl,--version-script=$(location native/exports.lds)",
    ],
    linkshared = True,
    deps = [
        "native/exports.lds",
        "//core",
        "//core/requests",
        "//core/rng",
        "//proto:messages",
        "@python_headers",
        "@randend_env//:absl",
    ],
)
