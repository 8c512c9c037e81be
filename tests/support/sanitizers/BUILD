# .bazelrc links this into every program of a sanitizer's build.
cc_library(
    name = "runtime",
    srcs = [
        "annotations.cc",
        "options.cc",
    ],
    local_defines = ["NDEBUG"],
    tags = ["manual"],
    visibility = ["//visibility:public"],
    alwayslink = True,
)
