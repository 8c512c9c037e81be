import os

import grpc
from randen.v1 import random_pb2 as pb

from tests.support.daemon import KEY, KEY_ID, Daemon
from tests.support.model.keys import key_id
from tests.support.observe import eventually, failure, total
from tests.support.secret_volume import publish

NEW = os.urandom(32)
NEW_ID = key_id(NEW)
LAST_USED = "randen_key_last_used_timestamp_seconds"


def ring(daemon):
    info = daemon.stub.GetInfo(pb.GetInfoRequest())
    return info.current_key_id, set(info.key_ids)


def draw(daemon, key):
    request = pb.GetBytesRequest(session={"seed": "s", "key_id": key}, size=32)
    return daemon.stub.GetBytes(request).data


def test_the_steps_of_a_rotation_on_a_secret_volume(tmp_path):
    publish(tmp_path, {"current": KEY})
    with Daemon(f"--keys={tmp_path}") as daemon:
        before = draw(daemon, KEY_ID)
        request = pb.StreamBytesRequest(session={"seed": "s", "key_id": KEY_ID}, unbounded=True)
        stream = daemon.stub.StreamBytes(request)
        next(stream)

        publish(tmp_path, {"current": KEY, "next": NEW})
        eventually(lambda: ring(daemon) == (KEY_ID, {KEY_ID, NEW_ID}), seconds=5)
        assert total(daemon, "randen_key_info", key_id=NEW_ID, current="false") == 1
        assert total(daemon, LAST_USED, key_id=NEW_ID) == 0

        publish(tmp_path, {"current": NEW, "previous": KEY})
        eventually(lambda: ring(daemon) == (NEW_ID, {KEY_ID, NEW_ID}))
        assert daemon.stub.OpenSession(pb.OpenSessionRequest()).session.key_id == NEW_ID
        assert draw(daemon, KEY_ID) == before != draw(daemon, NEW_ID)
        assert total(daemon, LAST_USED, key_id=NEW_ID) >= total(
            daemon, "process_start_time_seconds"
        )

        publish(tmp_path, {"current": NEW})
        eventually(lambda: total(daemon, "randen_key_reloads_total", result="ok") == 3)
        assert failure(draw, daemon, KEY_ID)[0] == grpc.StatusCode.FAILED_PRECONDITION
        assert failure(all, stream)[0] == grpc.StatusCode.FAILED_PRECONDITION
        assert KEY_ID not in daemon.get("/metrics")
        assert total(daemon, "randen_key_reloads_total", result="error") == 0


def test_a_bad_update_keeps_the_last_good_ring():
    with Daemon(keys={"current": KEY}) as daemon:
        before = draw(daemon, KEY_ID)
        (daemon.keys / "stray").write_text("not a key")
        (daemon.keys / ".new").write_text(NEW.hex())
        (daemon.keys / ".new").rename(daemon.keys / "current")
        eventually(lambda: total(daemon, "randen_key_reloads_total", result="error") >= 2)
        assert total(daemon, "randen_key_reload_failing") == 1
        assert ring(daemon) == (KEY_ID, {KEY_ID}) and draw(daemon, KEY_ID) == before
        assert daemon.get("/readyz") == "ok\n"
        assert daemon.log().count("keeping the last good keys") == 1

        (daemon.keys / "stray").unlink()
        eventually(lambda: total(daemon, "randen_key_reload_failing") == 0)
        assert ring(daemon) == (NEW_ID, {NEW_ID})
