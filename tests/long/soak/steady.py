"""Runs two daemons on loopback through rotations, cancelled streams and restarts.

One is never restarted, and its memory must stay flat. Every session reply of both must equal the
vectors' or, for the keys that come and go, the reference model's.
"""

import collections
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

import grpc
from google.protobuf import json_format
from randen.v1 import random_pb2 as pb
from randen.v1 import random_pb2_grpc

from tests.long.soak.report import Figure
from tests.support.daemon import KEY, Daemon
from tests.support.model import rpcs
from tests.support.model.keys import key_id
from tests.support.observe import MIB, eventually, failure, memory_mib
from tests.support.rpcs import VECTORS
from tests.support.secret_volume import publish

ROTATION_SECONDS = 5
RESTART_SECONDS = 20
PAUSE_SECONDS = 0.05
MAX_GROWTH_MIB = 4


def parse_case(rpc, request, response):
    return (
        rpc,
        json_format.ParseDict(request, getattr(pb, f"{rpc}Request")()),
        json_format.ParseDict(response, getattr(pb, f"{rpc}Response")()),
    )


class Soak:
    def __init__(self, directory, steady, restarted):
        self.directory, self.steady, self.restarted = directory, steady, restarted
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 200)]
        self.stubs = [
            random_pb2_grpc.RandomServiceStub(grpc.insecure_channel(daemon.tcp, options))
            for daemon in (steady, restarted)
        ]
        self.vectors = [
            parse_case(case["rpc"], case["request"], case["response"])
            for case in VECTORS["cases"]
            if not case["rpc"].startswith("Stream")
        ]
        self.counts = collections.Counter()
        self.choose = random.Random(1).choice
        self.current = self.keyed_case = None

    def check(self, stub, rpc, request, expected):
        assert getattr(stub, rpc)(request, timeout=60) == expected, f"wrong reply to {request}"
        self.counts["session replies checked"] += 1

    def await_current_key(self):
        for stub in self.stubs:
            eventually(lambda stub=stub: self.current_key_of(stub) == key_id(self.current))

    def current_key_of(self, stub):
        return stub.GetInfo(pb.GetInfoRequest(), wait_for_ready=True, timeout=60).current_key_id

    def rotate(self):
        retired, self.current = self.keyed_case, os.urandom(32)
        publish(self.directory, {"current": self.current, "vectors": KEY})
        request = {"session": {"seed": "soak", "keyId": key_id(self.current)}, "size": "64"}
        expected = rpcs.call("GetBytes", request, [self.current])
        self.keyed_case = parse_case("GetBytes", request, expected)
        self.await_current_key()
        for stub in self.stubs if retired else []:
            assert failure(stub.GetBytes, retired[1])[0] == grpc.StatusCode.FAILED_PRECONDITION
        self.counts["rotations"] += 1

    def restart(self):
        if self.counts["restarts"] % 2:
            self.restarted.kill()
        else:
            assert self.restarted.stop() == 0
        self.restarted.start()
        # The channel may learn of the old connection's end only by using it.
        self.stubs[1].GetInfo.future(pb.GetInfoRequest(), timeout=60).exception()
        self.await_current_key()
        self.counts["restarts"] += 1

    def cancel_a_stream(self, stub):
        _, request, expected = self.keyed_case
        stream = stub.StreamBytes(
            pb.StreamBytesRequest(session=request.session, unbounded=True, chunk_size=100_000)
        )
        assert next(stream).data.startswith(expected.data)
        stream.cancel()
        self.counts["cancelled streams"] += 1

    def make_large_calls(self, stub):
        size = self.choose([5000, MIB, 3 * MIB])
        assert len(stub.GetBytes(pb.GetBytesRequest(size=size)).data) == size
        assert len(stub.Shuffle(pb.ShuffleRequest(size=200_000)).indices) == 200_000
        stub.Shuffle.future(pb.ShuffleRequest(size=1_000_000)).cancel()
        self.counts["large calls"] += 3

    def run(self, seconds):
        """Returns the steady daemon's memory after each round."""
        memory = []
        began = time.monotonic()
        while (elapsed := time.monotonic() - began) < seconds:
            if elapsed >= self.counts["rotations"] * ROTATION_SECONDS:
                self.rotate()
            if elapsed >= (self.counts["restarts"] + 1) * RESTART_SECONDS:
                self.restart()
            for stub in self.stubs:
                self.check(stub, *self.keyed_case)
                for _ in range(4):
                    self.check(stub, *self.choose(self.vectors))
                self.cancel_a_stream(stub)
            if len(memory) % 4 == 0:
                self.make_large_calls(self.stubs[0])
            memory.append(memory_mib(self.steady))
            time.sleep(PAUSE_SECONDS)
        return memory


def steady(seconds):
    with tempfile.TemporaryDirectory() as directory:
        publish(Path(directory), {"current": KEY})
        flag = f"--keys={directory}"
        with Daemon(flag, tcp=True) as steady, Daemon(flag, tcp=True) as restarted:
            soak = Soak(Path(directory), steady, restarted)
            memory = soak.run(seconds)
            cpu = steady.metrics()["process_cpu_seconds_total"] + time.process_time()
    size = len(memory) // 4
    quarters = [statistics.median(memory[i * size : (i + 1) * size]) for i in range(4)]
    print(*(f"{count} {name}" for name, count in soak.counts.items()), sep=", ")
    print("median MiB resident in each quarter:", *(f"{mib:.1f}" for mib in quarters))
    print(f"the client and the steady daemon used {cpu / seconds:.0%} of a core")
    # The first quarter fills the pools.
    growth = quarters[3] - quarters[1]
    yield Figure("growth through rotations and cancellations", growth, "MiB", MAX_GROWTH_MIB)
