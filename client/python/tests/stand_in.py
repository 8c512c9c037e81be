"""A proxy in front of the daemon, for tests that need to see calls or to spoil them."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

import grpc
from randen.v1 import random_pb2 as pb


class StandIn(grpc.GenericRpcHandler):
    """`answer(request, context, forward)` returns the reply, or the pieces;
    `seen` lists (method, request)."""

    def __init__(self, daemon, answer=lambda request, context, forward: forward(request)):
        self._stub, self._answer = daemon.stub, answer
        self.seen = []
        self._scratch = tempfile.TemporaryDirectory(prefix="randen-")
        self.address = f"unix:{self._scratch.name}/socket"
        self._server = grpc.server(ThreadPoolExecutor(8), [self])
        self._server.add_insecure_port(self.address)

    def service(self, details):
        method = details.method.rpartition("/")[2]

        def handle(request, context):
            self.seen.append((method, request))
            try:
                return self._answer(request, context, getattr(self._stub, method))
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                context.abort(error.code(), error.details())

        def relay(request, context):
            try:
                yield from handle(request, context)
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())

        is_stream = method == "StreamDraw"
        kind = (
            grpc.unary_stream_rpc_method_handler
            if is_stream
            else grpc.unary_unary_rpc_method_handler
        )
        return kind(
            relay if is_stream else handle,
            getattr(pb, f"{method}Request").FromString,
            lambda message: message.SerializeToString(),
        )

    def methods(self):
        return [method for method, _ in self.seen]

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(0).wait()
        self._scratch.cleanup()
