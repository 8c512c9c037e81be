load("//server:folder.bzl", "server_folder")

server_folder(
    name = "limits",
    deps = [
        "//core/requests",
        "//server/metrics",
    ],
)
