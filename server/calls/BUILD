load("//server:folder.bzl", "server_folder")

server_folder(
    name = "calls",
    deps = [
        "//server/callers",
        "//server/net",
    ],
)
