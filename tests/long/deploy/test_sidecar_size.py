"""Measures the sidecar under the load that its resource requests are meant for.

./dev check-deploy -k sidecar_size -s prints the figures.
"""

import re
import time
from pathlib import Path

import grpc
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy import rotation
from tests.long.deploy.manifests import pod_template, sidecar_example
from tests.long.deploy.pod import Pod

SECONDS = 10
SMALL_CALLS_A_SECOND = 200


def one_second_of_load(stub):
    stub.GetBytes(pb.GetBytesRequest(size=1 << 20))
    stub.Shuffle(pb.ShuffleRequest(size=1_000_000))
    for draw in range(SMALL_CALLS_A_SECOND):
        rotation.shuffle(stub, rotation.OLD_ID, draw)
        # Spaced calls cost more than a burst does: each one wakes the daemon.
        time.sleep(1 / SMALL_CALLS_A_SECOND)


def peak_resident_mib(pod):
    status = Path(f"/proc/{pod.process.inner_pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) / 1024


def test_memory_request_covers_the_load(image):
    spec = pod_template(sidecar_example())["spec"]
    with Pod(image, spec, rotation.key_secret(rotation.START)) as pod:
        idle = peak_resident_mib(pod)
        cpu_before = pod.metric("process_cpu_seconds_total")
        with grpc.insecure_channel(f"unix:{pod.volumes}/randend-socket/randend.sock") as channel:
            for _ in range(SECONDS):
                one_second_of_load(RandomServiceStub(channel))
        millicores = 1000 * (pod.metric("process_cpu_seconds_total") - cpu_before) / SECONDS
        peak = peak_resident_mib(pod)

    requests = pod.daemon["resources"]["requests"]
    print(f"\nidle {idle:.0f} MiB, peak {peak:.0f} MiB, {millicores:.0f}m CPU; requests {requests}")
    assert peak <= int(requests["memory"].removesuffix("Mi"))
