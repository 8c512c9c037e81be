load("//server:folder.bzl", "server_folder")

server_folder(
    name = "net",
    deps = [
        "//core",
        "//core:descriptor",
        "//server:log",
        "//server/limits",
        "@randend_env//:openssl",
    ],
)
