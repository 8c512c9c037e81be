"""Turns a cc_library and all that it depends on into one shared library."""

load("//tools/bazel:toolchain.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

def _shared_library_impl(ctx):
    toolchain = find_toolchain(ctx)
    info = ctx.attr.library[CcInfo]
    inputs = info.linking_context.linker_inputs.to_list()

    # Objects, not archives: the linker would drop what nothing in the library calls.
    objects = [file for input in inputs for library in input.libraries for file in library.pic_objects]
    linked = cc_common.link(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain),
        compilation_outputs = cc_common.create_compilation_outputs(pic_objects = depset(objects)),
        output_type = "dynamic_library",
        user_link_flags = ["-Wl,-z,defs", "-Wl,-soname,lib%s.so" % ctx.label.name] +
                          [flag for input in inputs for flag in input.user_link_flags],
    )
    headers = [file for file in info.compilation_context.headers.to_list() if file.extension == "h"]
    return [DefaultInfo(files = depset([linked.library_to_link.resolved_symlink_dynamic_library] + headers))]

shared_library = rule(
    doc = "Its files are libNAME.so and the headers.",
    implementation = _shared_library_impl,
    attrs = {
        "library": attr.label(providers = [CcInfo]),
    },
    fragments = ["cpp"],
    toolchains = [TOOLCHAIN_TYPE],
)
