"""A request may name its session by a token, so that a client needs no parser."""

import pytest
from randen.v1 import random_pb2

from tests.support.daemon import KEY_ID
from tests.support.rpcs import VECTORS, call_json

ARMS = [{"name": "a", "weight": 1}]


@pytest.fixture(scope="module")
def opened(ask):
    return ask("OpenSession")


@pytest.fixture(scope="module")
def counted():
    return next(each["token"] for each in VECTORS["tokens"] if int(each["session"].get("draw", 0)))


def test_every_token_of_the_vectors_gives_what_its_fields_give(daemon):
    for each in VECTORS["tokens"]:
        if each["session"].get("keyId", KEY_ID) != KEY_ID:
            continue
        by_token, by_fields = (
            call_json(daemon, "GetBytes", {"session": session, "size": 16})
            for session in ({"token": each["token"]}, each["session"])
        )
        assert by_token == by_fields


def test_path_goes_on_from_a_token_and_draw_picks_the_draw(ask, opened):
    more = {"path": ["request-81", "deck"], "draw": 4}
    fields = {"seed": opened.session.seed, "key_id": opened.session.key_id}
    reply = ask("GetBytes", session={"token": f" {opened.token}\r\n"} | more, size=16)
    assert reply == ask("GetBytes", session=fields | more, size=16)
    assert reply.mode == random_pb2.MODE_KEYED


@pytest.mark.parametrize("field, value", [("key_id", KEY_ID), ("generator", 1), ("version", 1)])
def test_a_field_that_the_token_decides_is_refused(refusal, opened, field, value):
    message = refusal("GetBytes", session={"token": opened.token, field: value}, size=1)
    assert f"allows no session.{field}" in message


def test_a_token_at_a_draw_has_no_child_and_no_other_draw(refusal, counted):
    for field, value in ("path", ["noise"]), ("draw", 9):
        message = refusal("GetBytes", session={"token": counted, field: value}, size=1)
        assert f"allows no session.{field}" in message
    session = {"token": counted}
    assert "named by session.path" in refusal("Permute", session=session, size=5)
    assert "named by session.path" in refusal("Assign", session=session, arms=ARMS, units=["u"])


def test_a_bad_token_is_refused_and_never_quoted(refusal):
    for token in ["", *VECTORS["bad_tokens"]]:
        message = refusal("GetBytes", session={"token": token}, size=1)
        assert len(token) < 20 or token[-16:] not in message


def test_a_batch_sees_one_session_under_both_its_names(refusal, opened):
    draws = [
        {"get_bytes": {"session": s, "size": 1}} for s in (opened.session, {"token": opened.token})
    ]
    assert "same session and draw as draws[0]" in refusal("Batch", draws=draws)
