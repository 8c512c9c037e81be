"""Names packages as the National Vulnerability Database does, so that scanners find advisories."""

# A conda package's vendors and products. None are listed where the database has none.
_PRODUCTS = {
    "c-ares": ["c-ares:c-ares", "c-ares_project:c-ares"],
    "libabseil": ["abseil:common_libraries"],
    "libboost-headers": ["boost:boost"],
    "libgcc": ["gnu:gcc"],
    "libgrpc": ["grpc:grpc"],
    "libprotobuf": ["google:protobuf", "google:protobuf-cpp"],
    "libre2-11": [],
    "libsodium": [],
    "libstdcxx": ["gnu:gcc"],
    "libutf8proc": [],
    "libzlib": ["zlib:zlib"],
    "openssl": ["openssl:openssl"],
    "prometheus-cpp": [],
    "sysroot_linux-64": ["gnu:glibc"],
    "sysroot_linux-aarch64": ["gnu:glibc"],
}


def cpes(package: str, version: str) -> list[str]:
    if package not in _PRODUCTS:
        raise SystemExit(f"package: look up the CPE of {package}, and add it to {__file__}")
    return [f"cpe:2.3:a:{product}:{version}:*:*:*:*:*:*:*" for product in _PRODUCTS[package]]
