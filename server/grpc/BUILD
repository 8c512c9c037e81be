load("//server:folder.bzl", "server_folder")

server_folder(
    name = "grpc",
    deps = [
        "//proto:health",
        "//proto:reflection",
        "//proto:service",
        "//server/calls",
    ],
)
