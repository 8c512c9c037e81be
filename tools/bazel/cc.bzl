"""C++ rules that carry randend's compiler flags, also into a workspace that depends on it."""

COPTS = [
    "-std=c++20",
    "-O3",
    "-fPIC",
    # A fused multiply-add rounds differently, and session results must not depend on the CPU.
    "-ffp-contract=off",
    "-Wall",
    "-Wextra",
    "-Wno-missing-field-initializers",
]

# Optimising GoogleTest's macros takes longer than the tests run.
TEST_COPTS = ["-O1"]

# The environment's libraries are release builds, and Abseil's Mutex links only with this. It stays
# local, so that a program that depends on us keeps its asserts.
_DEFINES = ["NDEBUG"]

def _compilation(headers, copts, deps):
    """Returns a rule's attributes, with precompiled `headers` unless that is None."""
    if headers == None:
        return dict(copts = COPTS + copts, local_defines = _DEFINES, deps = deps)
    pch = Label("//tools/bazel:" + headers)
    return dict(
        copts = COPTS + ["-include-pch", "$(execpath %s)" % pch] + copts,
        local_defines = _DEFINES,
        deps = deps + [pch],
    )

def _usual_headers(copts):
    if copts:
        return None
    package = native.package_name()
    return "core_headers" if package.startswith("core") and package != "core/requests" else "rpc_headers"

def randen_cc_library(name, copts = [], deps = [], **kwargs):
    kwargs.update(_compilation(_usual_headers(copts), copts, deps))
    native.cc_library(name = name, linkstatic = True, **kwargs)

def randen_cc_binary(name, copts = [], deps = [], **kwargs):
    kwargs.update(_compilation(_usual_headers(copts), copts, deps))
    native.cc_binary(name = name, **kwargs)

def randen_cc_test(name, deps = [], size = "medium", **kwargs):
    kwargs.update(_compilation("test_headers", TEST_COPTS, deps + ["@randend_env//:gtest_main"]))
    native.cc_test(name = name, linkstatic = True, size = size, **kwargs)
