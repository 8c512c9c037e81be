"""Compiles C++ libraries to one WebAssembly module, with the pinned Clang.

./dev wasm installs the libraries that this needs, and names their folders with --define. Each
folder's name has the hash of what it holds, so Bazel needn't track the files.
"""

load("//tools/bazel:toolchain.bzl", "TOOLCHAIN_TYPE", "find_toolchain")

# The last overrides the pragmas that unroll loops for vectors, which the module lacks.
_FOR_SIZE = ["-Os", "-mllvm", "-unroll-count=1"]

_FilesInfo = provider("The files of a library and of all that it depends on.", fields = ["files"])

def _files_impl(_target, ctx):
    own = getattr(ctx.rule.files, "srcs", []) + getattr(ctx.rule.files, "hdrs", [])
    deps = [dep[_FilesInfo].files for dep in getattr(ctx.rule.attr, "deps", [])]
    return _FilesInfo(files = depset([file for file in own if file.is_source], transitive = deps))

_files = aspect(implementation = _files_impl, attr_aspects = ["deps"])

def _module_impl(ctx):
    if "emscripten" not in ctx.var:
        fail("./dev wasm builds this target")
    folders = {"emscripten": ctx.var["emscripten"], "sources": ctx.var["wasm_sources"]}
    sysroot = folders["emscripten"] + "/cache/sysroot"
    clang = find_toolchain(ctx).compiler_executable
    files = depset(ctx.files.srcs, transitive = [dep[_FilesInfo].files for dep in ctx.attr.deps])
    headers = [file for file in files.to_list() if file.extension == "h"]
    flags = ["--no-default-config", "--target=wasm32-unknown-emscripten", "--sysroot=" + sysroot]

    # Two builders get the same bytes, wherever their folders are.
    flags += ["-ffile-prefix-map=%s=" % folder for folder in folders.values()]
    flags += [flag.format(**folders) for flag in ctx.attr.copts]

    def compile(name, arguments, inputs):
        output = ctx.actions.declare_file("objects/" + name)
        hot = any([name.startswith(start) for start in ctx.attr.hot])
        ctx.actions.run_shell(
            command = '"$@" </dev/null',
            arguments = [clang] + (["-O2"] if hot else _FOR_SIZE) + flags + arguments + ["-c", "-o", output.path],
            inputs = inputs,
            outputs = [output],
            mnemonic = "WasmCompile",
        )
        return output

    cxx = ctx.attr.cxxopts
    includes = ["-include" + header for header in ctx.attr.precompiled]
    pch = compile("headers.pch", cxx + includes + ["-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates", "-xc++-header", "-"], [])
    objects = [
        compile(file.path + ".o", cxx + ["-Xclang", "-fno-validate-pch", "-include-pch", pch.path, file.path], headers + [file, pch])
        for file in files.to_list()
        if file.extension == "cc" and file.path not in ctx.attr.left_out
    ] + [
        compile(path.split("}/")[1] + ".o", ([] if path.endswith(".c") else cxx) + ["-w", path.format(**folders)], [])
        for path in ctx.attr.library_sources
    ]

    ctx.actions.run_shell(
        command = """"$@" $(grep -ohP 'randen_\\w+(?=\\()' %s | sed 's/^/--export=/')""" % " ".join([file.path for file in ctx.files.interface]),
        arguments = [clang.removesuffix("clang") + "wasm-ld"] + [file.path for file in objects] + ctx.attr.linkopts +
                    ["-L%s/lib/wasm32-emscripten" % sysroot, "-o", ctx.outputs.out.path],
        inputs = objects + ctx.files.interface,
        outputs = [ctx.outputs.out],
        mnemonic = "WasmLink",
    )

wasm_module = rule(
    implementation = _module_impl,
    attrs = {
        "copts": attr.string_list(doc = "{sources} and {emscripten} stand for those folders."),
        "cxxopts": attr.string_list(),
        "deps": attr.label_list(aspects = [_files]),
        "hot": attr.string_list(doc = "Starts of the paths to optimise for speed, and not for size."),
        "interface": attr.label_list(allow_files = True, doc = "Each randen_ function in these is exported."),
        "left_out": attr.string_list(doc = "Files of `deps` that the module does without."),
        "library_sources": attr.string_list(doc = "Files in {sources} and {emscripten}."),
        "linkopts": attr.string_list(),
        "out": attr.output(),
        "precompiled": attr.string_list(doc = "Headers of the libraries, never our own."),
        "srcs": attr.label_list(allow_files = True),
    },
    toolchains = [TOOLCHAIN_TYPE],
)
