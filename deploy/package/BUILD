load(":shared_library.bzl", "shared_library")

shared_library(
    name = "randen_core",
    library = "//core",
)
