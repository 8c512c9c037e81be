load("//tools/bazel:cc.bzl", "randen_cc_library")
load("//tools/bazel:protoc.bzl", "protoc")

package(default_visibility = ["//visibility:public"])

exports_files(["randen/v1/random.proto"])

protoc(
    name = "generated",
    src = "randen/v1/random.proto",
)

# The messages alone, with no gRPC: #include "proto/randen/v1/random.pb.h".
randen_cc_library(
    name = "messages",
    srcs = ["randen/v1/random.pb.cc"],
    hdrs = ["randen/v1/random.pb.h"],
    includes = ["."],
    deps = ["@randend_env//:protobuf"],
)

randen_cc_library(
    name = "service",
    srcs = ["randen/v1/random.grpc.pb.cc"],
    hdrs = ["randen/v1/random.grpc.pb.h"],
    deps = [
        ":messages",
        "@randend_env//:grpc",
    ],
)

# The format of the daemon's callers file, and the protocols that it speaks beside the API.
[
    (
        protoc(
            name = name + "_generated",
            src = stem + ".proto",
        ),
        randen_cc_library(
            name = name,
            srcs = [stem + ".pb.cc"],
            hdrs = [stem + ".pb.h"],
            includes = ["."],
            deps = ["@randend_env//:protobuf"],
        ),
    )
    for name, stem in [
        ("callers", "randen/config/v1/callers"),
        ("connect", "connect/error"),
        ("health", "grpc/health/v1/health"),
        ("reflection", "grpc/reflection/v1/reflection"),
    ]
]
