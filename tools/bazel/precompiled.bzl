"""Precompiled library headers, which make the build about three times as fast."""

load(":toolchain.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

def _precompiled_headers_impl(ctx):
    toolchain = find_toolchain(ctx)
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)

    # Clang accepts the result only under the same flags, so they come from the toolchain.
    flags = cc_common.get_memory_inefficient_command_line(
        feature_configuration = features,
        action_name = "c++-compile",
        variables = cc_common.create_compile_variables(
            cc_toolchain = toolchain,
            feature_configuration = features,
            user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts,
            use_pic = True,
        ),
    )
    out = ctx.actions.declare_file(ctx.label.name + ".pch")
    arguments = ctx.actions.args().add_all(flags).add_all(ctx.attr.headers, before_each = "-include")
    arguments.add_all(["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"])

    # Bazel would take any main file but standard input for an undeclared dependency.
    ctx.actions.run_shell(
        command = '"$@" -c -x c++-header - -o %s </dev/null' % out.path,
        arguments = [toolchain.compiler_executable, arguments],
        inputs = toolchain.all_files,
        outputs = [out],
        mnemonic = "CppPrecompile",
    )
    return [
        DefaultInfo(files = depset([out])),
        CcInfo(compilation_context = cc_common.create_compilation_context(headers = depset([out]))),
    ]

precompiled_headers = rule(
    implementation = _precompiled_headers_impl,
    attrs = {
        "copts": attr.string_list(),
        "headers": attr.string_list(doc = "Headers of the environment, never our own."),
    },
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE],
)
