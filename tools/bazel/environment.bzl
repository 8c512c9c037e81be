"""Offers the compiler, libraries and tools of the pinned environment as @randend_env."""

load(":stand_ins.bzl", "stand_ins")
load(":toolchain.bzl", "toolchain_build_file")

# Target name: pkg-config packages. The environment's Clang finds the headers by itself.
_LIBRARIES = {
    "absl": [
        "absl_cord",
        "absl_flags_parse",
        "absl_flat_hash_map",
        "absl_log",
        "absl_log_initialize",
        "absl_log_internal_check_impl",
        "absl_statusor",
        "absl_str_format",
    ],
    "absl_random": ["absl_random_random"],
    "benchmark": ["benchmark"],
    "grpc": ["grpc++"],
    "gtest_main": ["gmock_main"],
    "openssl": ["libssl", "libcrypto"],
    "prometheus": ["prometheus-cpp-core"],
    "protobuf": ["protobuf"],
    "sodium": ["libsodium"],
    "unicode": ["libutf8proc"],
    "utf8": ["utf8_range"],
}

_TOOLS = ["protoc", "grpc_cpp_plugin"]

def _library(name, linkopts):
    return "cc_library(name = %r, linkopts = %r, visibility = PUBLIC)" % (name, linkopts)

def _environment_impl(ctx):
    prefix = ctx.getenv("RANDEN_ENV_CXX")
    if not prefix:
        fail("RANDEN_ENV_CXX is not set: run Bazel through randend's ./dev bazel or ./dev run")
    libraries, generators = [prefix], prefix
    if ctx.getenv("RANDEN_TARGET") == "aarch64":
        # Arm's libraries are older. They need their own flags, and code from a protoc of their
        # own version, which environment.yml has.
        libraries.insert(0, ctx.getenv("RANDEN_ENV_AARCH64", ""))
        generators = ctx.getenv("RANDEN_ENV")
    search = {"PKG_CONFIG_PATH": ":".join([each + "/lib/pkgconfig" for each in libraries])}
    build = [
        toolchain_build_file(cpu = "x86_64", compiler = prefix, libraries = prefix, compile_flags = ["-Wall", "-Wthread-safety"]),
        'PUBLIC = ["//visibility:public"]',
    ]
    for name, packages in _LIBRARIES.items():
        result = ctx.execute([prefix + "/bin/pkg-config", "--libs-only-l"] + packages, environment = search)
        if result.return_code:
            fail(result.stderr)
        build.append(_library(name, [f for f in result.stdout.strip().split(" ") if f]))
    for tool in _TOOLS:
        ctx.symlink(generators + "/bin/" + tool, "bin/" + tool)
        build.append("filegroup(name = %r, srcs = [%r], visibility = PUBLIC)" % (tool, "bin/" + tool))
    ctx.file("BUILD", "\n".join(build))

_environment = repository_rule(implementation = _environment_impl, local = True)

def randend_dependencies(name = "randend_env"):
    """Declares what randend's targets depend on. Call it from a WORKSPACE file."""
    stand_ins()
    _environment(name = name)
    native.register_toolchains("@%s//:toolchain" % name)
