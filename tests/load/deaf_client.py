"""A gRPC client that makes calls and never reads, like a process that hangs."""

import itertools
import socket
import struct

DATA, HEADERS, SETTINGS, WINDOW_UPDATE = 0, 1, 4, 8
END_STREAM = ACK = 1
END_HEADERS = INITIAL_WINDOW_SIZE = 4


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


class DeafClient:
    """One connection. Replies stall on flow control or, with `wide_open`, on the full socket."""

    def __init__(self, daemon, wide_open=False):
        self._streams = itertools.count(1, 2)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(60)
        self._socket.connect(str(daemon.socket))
        window = 1 << 30 if wide_open else 65_535
        self._socket.sendall(
            b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
            + frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW_SIZE, window))
            + frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", window))
        )
        self._socket.recv(9)
        self._socket.sendall(frame(SETTINGS, ACK, 0))

    def call(self, method, request, times=1):
        fields = {
            ":method": "POST",
            ":scheme": "http",
            ":path": f"/randen.v1.RandomService/{method}",
            ":authority": "localhost",
            "content-type": "application/grpc",
            "te": "trailers",
        }
        headers = "".join(f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in fields.items()).encode()
        message = struct.pack(">BI", 0, request.ByteSize()) + request.SerializeToString()
        for stream in itertools.islice(self._streams, times):
            self._socket.sendall(
                frame(HEADERS, END_HEADERS, stream, headers)
                + frame(DATA, END_STREAM, stream, message)
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()
