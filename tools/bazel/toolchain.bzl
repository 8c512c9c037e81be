"""Declares the pinned Clang as a C++ toolchain, and lets our own rules find it."""

TOOLCHAIN_TYPE = Label("@bazel_tools//tools/cpp:toolchain_type")

_COMPILE = ["assemble", "preprocess-assemble", "c-compile", "c++-compile", "linkstamp-compile"]
_LINK = ["c++-link-executable", "c++-link-dynamic-library", "c++-link-nodeps-dynamic-library"]

def _flag_set(actions, flags, mode = None):
    """Gives the actions those flags, in every compilation mode or in one."""
    unset = ["iterate_over", "expand_if_available", "expand_if_not_available", "expand_if_true", "expand_if_false", "expand_if_equal"]
    return struct(
        type_name = "flag_set",
        actions = actions,
        flag_groups = [struct(type_name = "flag_group", flags = flags, flag_groups = [], **{key: None for key in unset})],
        with_features = [struct(type_name = "with_feature_set", features = [mode], not_features = [])] if mode else [],
    )

def _feature(name, *flag_sets, enabled = True):
    return struct(type_name = "feature", name = name, enabled = enabled, flag_sets = list(flag_sets), env_sets = [], requires = [], implies = [], provides = [])

def _config_impl(ctx):
    programs = {name: name for name in ["ar", "cpp", "ld", "nm", "objcopy", "objdump", "strip"]} | {"gcc": "clang"}

    # Bazel adds the flags that name inputs and outputs.
    features = [
        _feature(
            "default_compile_flags",
            _flag_set(_COMPILE, ctx.attr.compile_flags + ["-fstack-protector-strong", "-fno-omit-frame-pointer"]),
            _flag_set(_COMPILE, ["-O2", "-D_FORTIFY_SOURCE=2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"], "opt"),
            _flag_set(_COMPILE, ["-g"], "dbg"),
            _flag_set(["c++-compile"], ["-std=c++20"]),
        ),
        _feature(
            "default_link_flags",
            _flag_set(_LINK, ctx.attr.link_flags + ["-fuse-ld=lld", "-Wl,-z,relro,-z,now", "-lstdc++", "-lm"]),
            _flag_set(_LINK, ["-Wl,--gc-sections"], "opt"),
        ),
        _feature("dbg", enabled = False),
        _feature("opt", enabled = False),
        _feature("supports_pic"),
        _feature("supports_start_end_lib"),
    ]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.attr.cpu,
        compiler = "clang",
        target_cpu = ctx.attr.cpu,
        features = features,
        cxx_builtin_include_directories = [ctx.attr.libraries, ctx.attr.compiler + "/lib/clang"],
        tool_paths = [
            struct(type_name = "tool_path", name = name, path = "%s/bin/%s" % (ctx.attr.compiler, program))
            for name, program in programs.items()
        ],
    )

_config = rule(
    implementation = _config_impl,
    attrs = {
        "compile_flags": attr.string_list(),
        "compiler": attr.string(doc = "The environment that holds Clang."),
        "cpu": attr.string(),
        "libraries": attr.string(doc = "The environment that holds the headers."),
        "link_flags": attr.string_list(),
    },
    provides = [CcToolchainConfigInfo],
)

def clang_toolchain(name, cpu, **config):
    """Declares the toolchain NAME, and the :platform that it builds for.

    Args:
      name: the toolchain's name.
      cpu: a CPU of @platforms.
      **config: the other attributes of _config.
    """
    constraints = ["@platforms//os:linux", "@platforms//cpu:" + cpu]
    native.platform(name = "platform", constraint_values = constraints, visibility = ["//visibility:public"])
    native.toolchain(name = name, target_compatible_with = constraints, toolchain = ":clang", toolchain_type = TOOLCHAIN_TYPE)
    native.filegroup(name = "none")
    no_files = {kind + "_files": ":none" for kind in ["all", "compiler", "dwp", "linker", "objcopy", "strip"]}
    native.cc_toolchain(name = "clang", toolchain_config = ":config", **no_files)
    _config(name = "config", cpu = cpu, **config)

def toolchain_build_file(**arguments):
    """Returns the text of a BUILD file that calls clang_toolchain, for :toolchain."""
    return 'load("%s", "clang_toolchain")\nclang_toolchain(name = "toolchain", %s)\n' % (
        Label(":toolchain.bzl"),
        ", ".join(["%s = %r" % item for item in arguments.items()]),
    )

def find_toolchain(ctx):
    """Returns the toolchain of a rule that asks for TOOLCHAIN_TYPE."""
    return ctx.toolchains[TOOLCHAIN_TYPE].cc
