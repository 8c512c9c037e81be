"""Children of counted draws, and sessions that are lost on the way."""

import pytest

from tests.quick.clients.drivers import Refused
from tests.quick.clients.expected import bytes_at


@pytest.mark.parametrize("draw", [0, 2**53 + 1])
def test_next_child_is_named_by_its_draw(client, daemon, draw):
    want = [bytes_at(daemon, 8, path=[f"randen.draw.{n}"]) for n in (draw, draw + 1)]
    assert client.draw(daemon, "next_child", draw) == b"".join(want)


def test_only_draw_0_has_children(client, daemon):
    assert client.draw(daemon, "child", 0) == bytes_at(daemon, 8, path=["c"])
    with pytest.raises(Refused, match="(?i)(?=.*next_?child)(?=.*at\\(0\\))"):
        client.draw(daemon, "child", 1)


@pytest.mark.parametrize("count", [5, 600_000])
def test_a_lost_session_is_an_error(client, stand_in, count):
    def drop_session(call):
        request = call.request.draw.get_numbers if call.rpc == "StreamDraw" else call.request
        request.ClearField("session")

    stand_in.fault = drop_session
    with pytest.raises(Refused, match="(?i)fresh"):
        client.draw(stand_in, "normal", count)
