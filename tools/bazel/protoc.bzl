"""Runs the environment's protoc."""

def protoc(name, src):
    """Generates the C++ messages and gRPC stubs of a file that imports no other.

    Args:
      name: the rule's name.
      src: the .proto file. Its path in this package is also its import path.
    """
    stem = src.removesuffix(".proto")
    native.genrule(
        name = name,
        srcs = [src],
        outs = [stem + end for end in [".pb.h", ".pb.cc", ".grpc.pb.h", ".grpc.pb.cc"]],
        cmd = " ".join([
            "source=$< &&",
            "$(location @randend_env//:protoc) --proto_path=$${source%%/%s}" % src,
            "--plugin=protoc-gen-grpc=$(location @randend_env//:grpc_cpp_plugin)",
            "--cpp_out=$(RULEDIR) --grpc_out=$(RULEDIR) $<",
        ]),
        tools = ["@randend_env//:protoc", "@randend_env//:grpc_cpp_plugin"],
    )
