load("//server:folder.bzl", "server_folder")

server_folder(
    name = "http",
    deps = [
        "//proto:connect",
        "//server/calls",
    ],
)
