alias(
    name = "randend",
    actual = "//server:randend",
)

alias(
    name = "randen",
    actual = "//client/cli:randen",
)

exports_files(["VERSION"])
