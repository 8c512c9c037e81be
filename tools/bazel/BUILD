load(":cc.bzl", "COPTS", "TEST_COPTS")
load(":precompiled.bzl", "precompiled_headers")

package(default_visibility = ["//:__subpackages__"])

CORE = [
    "algorithm",
    "chrono",
    "filesystem",
    "functional",
    "memory",
    "span",
    "thread",
    "vector",
    "absl/container/flat_hash_map.h",
    "absl/log/check.h",
    "absl/status/statusor.h",
    "absl/strings/str_cat.h",
    "absl/synchronization/mutex.h",
]

RPC = [
    "absl/log/log.h",
    "google/protobuf/extension_set.h",
    "google/protobuf/generated_message_reflection.h",
    "google/protobuf/message.h",
    "grpcpp/grpcpp.h",
]

precompiled_headers(
    name = "core_headers",
    copts = COPTS + ["-DNDEBUG"],
    headers = CORE,
)

precompiled_headers(
    name = "rpc_headers",
    copts = COPTS + ["-DNDEBUG"],
    headers = CORE + RPC,
)

precompiled_headers(
    name = "test_headers",
    copts = COPTS + TEST_COPTS + ["-DNDEBUG"],
    headers = CORE + RPC + ["gmock/gmock.h"],
)
