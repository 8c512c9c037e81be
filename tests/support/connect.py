"""Calls the daemon over HTTP/1.1, with the methods and the errors of a gRPC stub."""

import base64
import contextlib
import functools
import http.client
import json

import grpc
from google.protobuf import json_format
from randen.v1 import random_pb2 as pb

from tests.long.soak.raw_client import connect

SERVICE = "/randen.v1.RandomService/"
JSON, BINARY = "application/json", "application/proto"


class ConnectError(grpc.RpcError):
    def __init__(self, reply, body):
        super().__init__(body)
        self.http_status, self.headers, self._error = reply.status, reply.headers, json.loads(body)

    def code(self):
        return grpc.StatusCode[self._error["code"].upper().replace("CANCELED", "CANCELLED")]

    def details(self):
        return self._error["message"]

    def trailing_metadata(self):
        details = [
            (detail["type"].lower() + "-bin", base64.b64decode(detail["value"] + "=="))
            for detail in self._error.get("details", [])
        ]
        return self.headers.items() + details


class ConnectStub:
    """Each call has a connection of its own. `tls` is an ssl.SSLContext.

    HTTP has no streams, so those go to the gRPC stub `streams`.
    """

    def __init__(self, address, content_type=JSON, tls=None, streams=None):
        self.content_type, self._address, self._tls = content_type, address, tls
        for method in pb.DESCRIPTOR.services_by_name["RandomService"].methods:
            unary = functools.partial(self._call, method.name)
            stream = getattr(streams, method.name, None)
            setattr(self, method.name, stream if method.server_streaming else unary)

    def connect(self):
        if self._tls:
            return http.client.HTTPSConnection(self._address, timeout=120, context=self._tls)
        connection = http.client.HTTPConnection("localhost")
        connection.sock = connect(self._address)
        return connection

    def post(self, rpc, body, headers=None, method="POST"):
        """Returns the body of the reply."""
        connection = self.connect()
        try:
            headers = {"Content-Type": self.content_type} | (headers or {})
            # The daemon may refuse a request before it is sent whole.
            with contextlib.suppress(ConnectionError):
                connection.request(method, SERVICE + rpc, body, headers)
            reply = connection.getresponse()
            if reply.status != 200:
                raise ConnectError(reply, reply.read())
            return reply.read()
        finally:
            connection.close()

    def _call(self, rpc, request, timeout=None):
        response = getattr(pb, f"{rpc}Response")
        if self.content_type == BINARY:
            return response.FromString(self.post(rpc, request.SerializeToString()))
        body = self.post(rpc, json.dumps(json_format.MessageToDict(request), separators=",:"))
        # Python would read -0 as the integer 0, and so lose the sign of a real.
        fields = json.loads(body, parse_int=lambda text: -0.0 if text == "-0" else int(text))
        return json_format.ParseDict(fields, response())
