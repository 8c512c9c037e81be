workspace(name = "randend")

load("//tools/bazel:environment.bzl", "randend_dependencies")

randend_dependencies()

load("//client/python-engine:python_headers.bzl", "python_headers")

python_headers(name = "python_headers")

load("//tools/bazel:target.bzl", "target")

[
    target(
        name = cpu,
        cpu = cpu,
    )
    for cpu in [
        "aarch64",
        "x86_64",
    ]
]
