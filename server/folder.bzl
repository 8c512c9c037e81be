"""The targets of one of the daemon's folders."""

load("//tools/bazel:cc.bzl", "randen_cc_library", "randen_cc_test")

def server_folder(name, deps):
    """Makes a library of all sources but the tests, and one test of those, if there are any.

    Args:
      name: the library's name.
      deps: what it uses.
    """
    tests = native.glob(["*_test.cc"], allow_empty = True)
    randen_cc_library(
        name = name,
        srcs = native.glob(["*.cc"], exclude = tests),
        hdrs = native.glob(["*.h"]),
        visibility = ["//server:__subpackages__", "//tests:__subpackages__"],
        deps = deps + ["@randend_env//:absl"],
    )
    if tests:
        randen_cc_test(name = name + "_test", srcs = tests, deps = [name, "//core/testing", "//server:testing"])
