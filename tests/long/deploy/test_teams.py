"""The chart's pod, with the values for two teams that the manual shows."""

import grpc
import pytest
from cryptography import x509
from randen.v1 import random_pb2 as pb
from randen.v1.random_pb2_grpc import RandomServiceStub

from tests.long.deploy.manifests import chart, config_maps, pod_template, teams_values
from tests.long.deploy.pod import Pod
from tests.long.deploy.rotation import NEW_ID, NEW_KEY, OLD_ID, OLD_KEY, expected_shuffle, shuffle
from tests.long.deploy.tools import wait_for

NAMES = {
    "checkout": x509.UniformResourceIdentifier("spiffe://corp/ns/shop/sa/checkout"),
    "search": x509.DNSName("search.find.svc"),
    "stranger": x509.DNSName("stranger.find.svc"),
}


def refusal(stub, key_id):
    """The code with which a keyed call fails, or None."""
    try:
        assert shuffle(stub, key_id) == expected_shuffle(key_id)
    except grpc.RpcError as error:
        return error.code()
    return None


@pytest.fixture
def stubs(authority, connect):
    channels = {
        team: connect("127.0.0.2:7310", client=authority.issue(team, names=[name]))
        for team, name in NAMES.items()
    }
    yield [RandomServiceStub(channel) for channel in channels.values()]
    for channel in channels.values():
        channel.close()


def test_each_team_has_its_own_keys_and_can_be_turned_out(image, tls_secret, authority, stubs):
    checkout, search, stranger = stubs
    values = teams_values()
    objects = chart(**values)
    mounted = tls_secret | config_maps(objects)
    mounted["trust-bundle"] = {"bundle.crt": authority.cert.read_bytes()}
    mounted["randend-keys"] = {"current": OLD_KEY}

    with Pod(image, pod_template(objects)["spec"], mounted) as pod:
        assert refusal(checkout, OLD_ID) is None
        assert refusal(stranger, OLD_ID) == grpc.StatusCode.UNAUTHENTICATED

        # The second team's Secret comes late, and has an entry under a name of the team's choice.
        assert pod.metric('randen_caller_keys_failing{caller="search"}') == 1
        with pytest.raises(grpc.RpcError):
            search.OpenSession(pb.OpenSessionRequest(), timeout=60)
        mounted["search-keys"] = {"current": bytes(range(200, 232)), "last-year": NEW_KEY}
        pod.mount(mounted)
        wait_for(lambda: refusal(search, NEW_ID) is None, pod.log)
        assert refusal(search, OLD_ID) == grpc.StatusCode.FAILED_PRECONDITION
        assert refusal(checkout, NEW_ID) == grpc.StatusCode.FAILED_PRECONDITION

        del values["callers"][1]
        pod.mount(mounted | config_maps(chart(**values)))
        wait_for(lambda: refusal(search, NEW_ID) == grpc.StatusCode.UNAUTHENTICATED, pod.log)
        assert refusal(checkout, OLD_ID) is None
