"""Builds for a target of our packages, with the pinned Clang and that target's own libraries."""

load(":toolchain.bzl", "toolchain_build_file")

def _target_impl(ctx):
    cpu = ctx.attr.cpu
    prefix = ctx.getenv("RANDEN_ENV_" + cpu.upper())
    if not prefix:
        fail("RANDEN_ENV_%s is not set: ./dev package builds for this target" % cpu.upper())
    triple = cpu + "-conda-linux-gnu"
    target = [
        "--no-default-config",
        "--target=" + triple,
        "--sysroot=%s/%s/sysroot" % (prefix, triple),
        "--gcc-toolchain=" + prefix,
    ]
    ctx.file("BUILD", toolchain_build_file(
        cpu = cpu,
        compiler = ctx.getenv("RANDEN_ENV_CXX"),
        libraries = prefix,
        compile_flags = target + [
            "-isystem" + prefix + "/include",
            # Two builders get the same bytes, wherever their environments are.
            "-ffile-prefix-map=%s=/opt/randend" % prefix,
        ],
        link_flags = target + ["-L%s/lib" % prefix, "-lpthread", "-ldl"],
    ))

target = repository_rule(
    doc = "Offers :platform and :toolchain, for the environment that $RANDEN_ENV_CPU names.",
    implementation = _target_impl,
    attrs = {"cpu": attr.string(mandatory = True)},
    local = True,
)
