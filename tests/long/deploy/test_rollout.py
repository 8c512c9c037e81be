"""Three replicas behind a round-robin client, through a rolling restart and a key rotation."""

import functools
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy import rotation
from tests.long.deploy.manifests import chart, pod_template
from tests.long.deploy.pod import Pod
from tests.long.deploy.tools import wait_for

# Three replicas, and room for the one that a rollout adds.
IPS = [f"127.0.1.{host}" for host in range(1, 5)]
# The client that docs/deployment.md describes. It has no retry policy to hide a failure.
SERVICE_CONFIG = {
    "loadBalancingConfig": [{"round_robin": {}}],
    "healthCheckConfig": {"serviceName": ""},
}
expected_shuffle = functools.cache(rotation.expected_shuffle)


def call_until(stop, stub):
    """Replays an old session, and opens and uses new ones. Returns the keys that those had."""
    keys_seen = set()
    for draw in itertools.cycle(range(8)):
        if stop.wait(0.01):
            return keys_seen
        opened = stub.OpenSession(pb.OpenSessionRequest(), timeout=60).session
        keys_seen.add(opened.key_id)
        for key_id in [rotation.OLD_ID, opened.key_id]:
            assert rotation.shuffle(stub, key_id, draw) == expected_shuffle(key_id, draw)


@contextmanager
def traffic(stub):
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        callers = [pool.submit(call_until, stop, stub) for _ in range(3)]
        try:
            yield
        finally:
            stop.set()
            keys_seen = set().union(*(caller.result() for caller in callers))
    assert keys_seen == {rotation.OLD_ID, rotation.NEW_ID}


def wait_for_calls(pod):
    before = pod.metric("grpc_server_handled_total")
    wait_for(lambda: pod.metric("grpc_server_handled_total") > before + 50, pod.log)


def test_no_call_fails_and_no_result_changes(image, tls_secret, connect):
    with ExitStack() as stack:

        def start(ip, keys):
            # A short age, so that connections are also recycled all the while.
            spec = pod_template(chart(bindAddress=ip, maxConnectionAgeSeconds=4))["spec"]
            return stack.enter_context(Pod(image, spec, rotation.key_secret(keys) | tls_secret, ip))

        def update(pod, keys):
            with connect(f"{pod.ip}:7310") as direct:
                rotation.apply(keys, pod, RandomServiceStub(direct), tls_secret)
            wait_for_calls(pod)

        pods = [start(ip, rotation.START) for ip in IPS[:3]]
        channel = connect(
            "ipv4:" + ",".join(f"{ip}:7310" for ip in IPS),
            ("grpc.service_config", json.dumps(SERVICE_CONFIG)),
            # This stands in for DNS, which would announce a new replica.
            ("grpc.max_reconnect_backoff_ms", 1000),
        )
        with channel, traffic(RandomServiceStub(channel)):
            for pod in pods:
                update(pod, rotation.ADDED)

            # The restart and the promotion overlap, so replicas differ in their current key.
            update(pods[-1], rotation.PROMOTED)
            free_ip = IPS[3]
            for old in pods:
                wait_for_calls(start(free_ip, rotation.PROMOTED))
                old.terminate()
                assert old.wait() == 0, old.log()
                free_ip = old.ip
