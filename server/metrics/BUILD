load("//server:folder.bzl", "server_folder")

server_folder(
    name = "metrics",
    deps = [
        "//proto:messages",
        "@randend_env//:prometheus",
    ],
)
