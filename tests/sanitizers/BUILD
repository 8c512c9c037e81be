# .bazelrc links this into every program of a sanitizer's build.
cc_library(
    name = "runtime",
    srcs = ["runtime.cc"],
    tags = ["manual"],
    visibility = ["//visibility:public"],
    alwayslink = True,
)
