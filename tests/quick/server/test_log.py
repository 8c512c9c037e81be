import json
import os
from datetime import datetime

import pytest

from tests.quick.server.starting import refused_start
from tests.support.daemon import KEY, KEY_ID, Daemon
from tests.support.observe import eventually, failure


def entries(daemon):
    whole_lines = daemon.log().split("\n")[:-1]
    return [json.loads(line) for line in whole_lines]


@pytest.mark.parametrize("verbosity", ["ERROR", "NONE"])
def test_grpcs_verbosity_hides_none_of_our_lines(verbosity):
    with Daemon(keys={"current": KEY}, env=os.environ | {"GRPC_VERBOSITY": verbosity}) as daemon:
        assert "serving on" in daemon.log()
        (daemon.keys / "damaged").write_text("x")
        eventually(lambda: "keeping the last good keys" in daemon.log())


def test_each_line_is_json_whatever_a_file_is_called():
    with Daemon("--log_format=json", keys={"current": KEY}) as daemon:
        (daemon.keys / os.fsdecode(b'a"}\n{\xff\\')).write_text("x")
        (error,) = eventually(lambda: [e for e in entries(daemon) if e["level"] == "ERROR"])
        assert daemon.stop() == 0
        logged = entries(daemon)
    assert error["message"].startswith("keeping the last good keys")
    assert error["caller"] == "default"
    assert any(KEY_ID in entry["message"] for entry in logged)
    assert all(datetime.fromisoformat(entry["time"]).tzinfo for entry in logged)


def test_a_refused_start_is_json_too(tmp_path):
    entry = json.loads(refused_start("--log_format=json", f"--callers={tmp_path}/none"))
    assert entry["level"] == "ERROR" and "--" in entry["message"]


def test_a_librarys_lines_name_their_source_and_are_rationed():
    with Daemon("--log_format=json") as daemon:
        get_bytes = daemon.channel.unary_unary("/randen.v1.RandomService/GetBytes")
        for _ in range(30):
            # Protocol Buffers logs each seed that is not UTF-8.
            failure(get_bytes, b"\x0a\x03\x0a\x01\xff")
        assert daemon.stop() == 0
        logged = entries(daemon)
    assert 0 < sum("source" in entry for entry in logged) < 30
    assert any(entry["message"] == "shutting down" for entry in logged)
