"""A key rotation, as the Secret's contents at each step."""

from randen.v1 import random_pb2 as pb

from tests.long.deploy.tools import wait_for
from tests.support.daemon import KEY, KEY_ID
from tests.support.model import keys, rpcs

OLD_KEY, OLD_ID = KEY, KEY_ID
NEW_KEY = bytes(range(100, 132))
NEW_ID = keys.key_id(NEW_KEY)

START = {"current": OLD_KEY}
ADDED = {"current": OLD_KEY, "next": NEW_KEY}
PROMOTED = {"current": NEW_KEY, "previous": OLD_KEY}
RETIRED = {"current": NEW_KEY}

_IDS = {OLD_KEY: OLD_ID, NEW_KEY: NEW_ID}


def key_secret(step):
    return {"randend-keys": {name: key.hex().encode() + b"\n" for name, key in step.items()}}


def apply(step, pod, stub, other_secrets=None):
    """Updates the pod's Secret, and waits until its daemon holds just those keys."""

    def followed():
        info = stub.GetInfo(pb.GetInfoRequest(), timeout=60)
        held = {_IDS[key] for key in step.values()}
        return (info.current_key_id, set(info.key_ids)) == (_IDS[step["current"]], held)

    pod.mount(key_secret(step) | (other_secrets or {}))
    wait_for(followed, pod.log)


def shuffle(stub, key_id, draw=0):
    request = pb.ShuffleRequest(session=pb.Session(seed="deck", key_id=key_id, draw=draw), size=52)
    return list(stub.Shuffle(request, timeout=60).indices)


def expected_shuffle(key_id, draw=0):
    """What the reference model says of the same call."""
    session = {"seed": "deck", "draw": str(draw)} | ({"keyId": key_id} if key_id else {})
    request = {"session": session, "size": "52"}
    return [int(index) for index in rpcs.call("Shuffle", request, list(_IDS))["indices"]]
