load("//server:folder.bzl", "server_folder")

server_folder(
    name = "callers",
    deps = [
        "//core",
        "//proto:callers",
        "//server:log",
        "//server/limits",
    ],
)
