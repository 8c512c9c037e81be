"""gRPC on a bare socket: clients that cost next to nothing, and clients that misbehave."""

import contextlib
import fcntl
import itertools
import socket
import struct
import termios
import threading
import time

from randen.v1 import random_pb2 as pb

DATA, HEADERS, RESET, SETTINGS, PING, GOAWAY, WINDOW_UPDATE = 0, 1, 3, 4, 6, 7, 8
END_STREAM = ACK = 1
END_HEADERS = INITIAL_WINDOW_SIZE = 4


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def connect(address):
    """A socket that has said nothing yet."""
    if address.startswith("unix:"):
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(address.removeprefix("unix:"))
    else:
        host, port = address.split(":")
        connection = socket.create_connection((host, port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.settimeout(60)
    return connection


class RawClient:
    """One connection, which reads only when told to. `tls` is an ssl.SSLContext.

    Unread replies stall on flow control or, with `wide_open`, on the full socket.
    """

    def __init__(self, address, tls=None, wide_open=False, settings=b""):
        self._streams = itertools.count(1, 2)
        self._sender = None
        self._socket = connect(address)
        try:
            if tls:
                self._socket = tls.wrap_socket(self._socket, server_hostname="localhost")
            window = 1 << 30 if wide_open else 65_535
            self._socket.sendall(
                b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
                + frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW_SIZE, window) + settings)
                + frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", window))
            )
            self.read_frame()
            self._socket.sendall(frame(SETTINGS, ACK, 0))
        except OSError:
            self._socket.close()
            raise

    def _read(self, size):
        data = b""
        while len(data) < size:
            if not (more := self._socket.recv(size - len(data))):
                raise ConnectionResetError("the daemon closed the connection")
            data += more
        return data

    def send(self, data):
        self._socket.sendall(data)

    def fileno(self):
        return self._socket.fileno()

    def read_frame(self):
        """Its kind, flags and payload."""
        header = self._read(9)
        return header[3], header[4], self._read(int.from_bytes(header[:3], "big"))

    def calls(self, method, message, times, flags=END_STREAM):
        fields = {
            ":method": "POST",
            ":scheme": "http",
            ":path": f"/randen.v1.RandomService/{method}",
            ":authority": "localhost",
            "content-type": "application/grpc",
            "te": "trailers",
        }
        headers = "".join(f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in fields.items()).encode()
        return b"".join(
            frame(HEADERS, END_HEADERS, stream, headers) + frame(DATA, flags, stream, message)
            for stream in itertools.islice(self._streams, times)
        )

    def _send_meanwhile(self, data):
        """The daemon stops reading from a client that leaves its refusals unread."""

        def send():
            with contextlib.suppress(OSError):
                self._socket.sendall(data)

        self._sender = threading.Thread(target=send)
        self._sender.start()

    def start_calls(self, method, request, times=1):
        message = struct.pack(">BI", 0, request.ByteSize()) + request.SerializeToString()
        self._send_meanwhile(self.calls(method, message, times))

    def start_uploads(self, size, times=1):
        """Calls that announce a request of that size, and never send it."""
        self._send_meanwhile(self.calls("Shuffle", struct.pack(">BI", 0, size), times, flags=0))

    def draw(self):
        """Makes a small call, and returns its bytes. ConnectionError if it is asked to leave."""
        self.start_draw()
        return self.finish_draw()

    def start_draw(self):
        request = pb.GetBytesRequest(size=16).SerializeToString()
        self._socket.sendall(
            self.calls("GetBytes", struct.pack(">BI", 0, len(request)) + request, 1)
        )

    def finish_draw(self):
        message = b""
        while True:
            kind, flags, payload = self.read_frame()
            if kind == GOAWAY:
                raise ConnectionAbortedError(payload[8:].decode())
            if kind == DATA:
                message += payload
            if kind == HEADERS and flags & END_STREAM:
                return pb.GetBytesResponse.FromString(message[5:]).data

    def await_frame(self, kind):
        """Returns its payload. Until then it answers pings."""
        deadline = time.monotonic() + 120
        while (read := self.read_frame())[0] != kind:
            assert time.monotonic() < deadline, "it never came"
            if read[0] == PING:
                self._socket.sendall(frame(PING, ACK, 0, read[2]))
        return read[2]

    def await_goaway(self):
        """Returns the error code and the reason."""
        payload = self.await_frame(GOAWAY)
        return int.from_bytes(payload[4:8], "big"), payload[8:].decode()

    def stop_sending(self):
        self._sender.join()
        self._socket.shutdown(socket.SHUT_WR)

    def unread_bytes(self):
        return struct.unpack("i", fcntl.ioctl(self._socket, termios.FIONREAD, bytes(4)))[0]

    def close(self):
        if self._sender:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._sender.join()
        self._socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
