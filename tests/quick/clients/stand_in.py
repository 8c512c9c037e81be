"""Stands between a client and a daemon that a test started, and makes things go wrong."""

import contextlib
import socket
import socketserver
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
from randen.v1 import random_pb2

from tests.support.daemon import Daemon


class Call:
    """One RPC that reached the stand-in. `pieces` counts the replies that it has passed on."""

    def __init__(self, rpc, request, context):
        self.rpc = rpc
        self.request = getattr(random_pb2, f"{rpc}Request").FromString(request)
        self.arrived = time.monotonic()
        self.pieces = 0
        self._context = context

    def fail(self, code, message="injected", pushback_ms=None):
        if pushback_ms is not None:
            self._context.set_trailing_metadata([("grpc-retry-pushback-ms", str(pushback_ms))])
        self._context.abort(code, message)

    def pass_a_limit(self):
        detail = random_pb2.ErrorDetail(passed_limit="max_work").SerializeToString()
        self._context.set_trailing_metadata([("randen.v1.errordetail-bin", detail)])
        self.fail(grpc.StatusCode.INVALID_ARGUMENT, "that is too much (max_work)")

    def end(self):
        """Ends the call as a success, with no more replies."""
        raise EOFError

    def hang(self):
        """Says nothing until the client gives up."""
        ended = threading.Event()
        if self._context.add_callback(ended.set):
            ended.wait()


class StandIn(grpc.GenericRpcHandler):
    """Passes calls on. `fault(call)` runs as each arrives, when it may change the request, and
    before each further reply. `rewrite` may change a reply's bytes."""

    def __init__(self, daemon):
        self.fault = lambda call: None
        self.rewrite = lambda reply: reply
        self.calls = []
        self._daemon = daemon
        self._scratch = tempfile.TemporaryDirectory(prefix="randend-")
        self.address = f"unix:{self._scratch.name}/socket"
        options = [("grpc.max_receive_message_length", -1)]
        self._server = grpc.server(ThreadPoolExecutor(8), [self], options=options)
        self._server.add_insecure_port(self.address)
        self._server.start()

    def service(self, details):
        if not details.method.startswith("/randen."):
            return None
        # On the wire, a unary call is a stream of one reply.
        return grpc.unary_stream_rpc_method_handler(
            lambda request, context: self._pass_on(details.method, request, context)
        )

    def _pass_on(self, method, request, context):
        call = Call(method.rpartition("/")[2], request, context)
        self.calls.append(call)
        self.fault(call)
        replies = self._daemon.channel.unary_stream(method)(call.request.SerializeToString())
        try:
            for reply in replies:
                if call.pieces > 0:
                    self.fault(call)
                yield self.rewrite(reply)
                call.pieces += 1
        except grpc.RpcError as error:
            context.set_trailing_metadata(error.trailing_metadata())
            context.abort(error.code(), error.details())
        except EOFError:
            pass
        finally:
            replies.cancel()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()
        self._scratch.cleanup()


class Cable(socketserver.ThreadingUnixStreamServer):
    """Passes bytes on. Once the first connection has brought the client `after` of them, each
    further chunk waits for `fault()`, which cuts the connection by returning true."""

    def __init__(self, daemon, after, fault):
        self.connections = 0
        self._daemon, self._after, self._fault = daemon, after, fault
        self._scratch = tempfile.TemporaryDirectory(prefix="randend-")
        self.address = f"unix:{self._scratch.name}/socket"
        super().__init__(f"{self._scratch.name}/socket", None)
        self._sockets = []
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def finish_request(self, client, _):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as upstream:
            self._sockets.append(client)
            upstream.connect(str(self._daemon.socket))
            self.connections += 1
            after = self._after if self.connections == 1 else float("inf")
            requests = threading.Thread(target=self._carry, args=[client, upstream, float("inf")])
            requests.start()
            self._carry(upstream, client, after)
            _hang_up(client, upstream)
            requests.join()

    def _carry(self, source, sink, after):
        with contextlib.suppress(OSError):
            while (chunk := source.recv(1 << 15)) and not (after < 0 and self._fault()):
                sink.sendall(chunk)
                after -= len(chunk)
        # Also after a reset, or the other direction would wait for ever.
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    def __exit__(self, *_):
        self.shutdown()
        _hang_up(*self._sockets)
        self.server_close()
        self._scratch.cleanup()


@contextlib.contextmanager
def restarting_midway(ending):
    """Gives a cable to a daemon that a "stop" or a "kill" restarts within a large result."""
    with Daemon("--shutdown_timeout=200ms") as daemon:
        old = daemon.process
        restart = threading.Thread(target=lambda: (getattr(daemon, ending)(), daemon.start()))

        def trickle():
            """The client hears how the daemon ends, but can't finish before it does."""
            if restart.ident is None:
                restart.start()
            if old.returncode is None:
                time.sleep(0.05)

        try:
            with Cable(daemon, after=2_500_000, fault=trickle) as cable:
                yield cable
        finally:
            if restart.ident is not None:
                restart.join()


def _hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
