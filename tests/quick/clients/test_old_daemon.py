"""A client says to upgrade a daemon that doesn't know a field of its request."""

import pytest

from tests.quick.clients.drivers import Refused


def test_without_a_field_of_the_request(client, stand_in):
    # The daemon gets a field that it really doesn't know: number 1,000, with the value 1.
    stand_in.fault = lambda call: call.request.MergeFromString(b"\xc0\x3e\x01")
    with pytest.raises(Refused, match="(?i)upgrade"):
        client.draw(stand_in, "each", 3)
