"""Stands in for the rule sets that Bazel would download, and that a build with its own C++ rules never runs."""

def _idle(*names):
    return "\n".join(["def %s(): pass" % name for name in names])

_TOOLCHAIN_HELPERS = """
package(default_visibility = ["//visibility:public"])

[filegroup(name = name, srcs = ["unused"]) for name in ["grep-includes", "interface_library_builder", "link_dynamic_library"]]
"""

_PYTHON_TOOLCHAIN = """
toolchain_type(name = "type")

toolchain(name = "autodetecting_toolchain", toolchain = "unused", toolchain_type = ":type", visibility = ["//visibility:public"])
"""

# Repository: the files that Bazel loads from it.
_STAND_INS = {
    "bazel_features": {"deps.bzl": _idle("bazel_features_deps")},
    "com_google_protobuf": {"protobuf_deps.bzl": _idle("protobuf_deps")},
    "rules_cc": {
        "cc/BUILD": 'cc_toolchain_alias(name = "current_cc_toolchain", visibility = ["//visibility:public"])',
        "cc/private/toolchain/BUILD": _TOOLCHAIN_HELPERS,
        "cc/private/toolchain/cc_configure.bzl": _idle("cc_configure"),
        "cc/private/toolchain/unused": "",
        "cc/toolchains/toolchain_config_utils.bzl": "MSVC_ENVVARS = []",
    },
    "rules_java": {
        "java/repositories.bzl": _idle("rules_java_toolchains"),
        "java/rules_java_deps.bzl": _idle("rules_java_dependencies"),
    },
    "rules_python": {
        "python/BUILD": _PYTHON_TOOLCHAIN,
        "python/repositories.bzl": _idle("py_repositories"),
    },
    "rules_shell": {"shell/sh_binary.bzl": "sh_binary = native.filegroup"},
}

def _stand_in_impl(ctx):
    for path in ctx.attr.files:
        ctx.file(path.rpartition("/")[0] + "/BUILD" if "/" in path else "BUILD")
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)

_stand_in = repository_rule(implementation = _stand_in_impl, attrs = {"files": attr.string_dict()})  # buildifier: disable=unnamed-macro

def stand_ins():
    """Declares a stand-in for each rule set that the workspace doesn't have."""
    for name, files in _STAND_INS.items():
        if not native.existing_rule(name):
            _stand_in(name = name, files = files)
