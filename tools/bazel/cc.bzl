"""C++ rules that carry randend's compiler flags, also into a workspace that depends on it."""

_COPTS = [
    "-std=c++20",
    "-O3",
    # A fused multiply-add rounds differently, and session results must not depend on the CPU.
    "-ffp-contract=off",
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
]

# The environment's libraries are release builds, and Abseil's ABI depends on this.
_DEFINES = ["NDEBUG"]

def randen_cc_library(name, copts = [], **kwargs):
    native.cc_library(
        name = name,
        copts = _COPTS + copts,
        defines = _DEFINES,
        linkstatic = True,
        **kwargs
    )

def randen_cc_binary(name, copts = [], **kwargs):
    native.cc_binary(name = name, copts = _COPTS + copts, defines = _DEFINES, **kwargs)

def randen_cc_test(name, deps = [], **kwargs):
    native.cc_test(
        name = name,
        # Optimising GoogleTest's macros takes longer than the tests run.
        copts = _COPTS + ["-O1"],
        defines = _DEFINES,
        deps = deps + ["@randend_env//:gtest_main"],
        linkstatic = True,
        size = "small",
        **kwargs
    )
