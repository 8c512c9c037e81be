"""Sessions, cursors and tokens."""

import base64
import copy
import enum
import pickle
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import randen

from tests.support.daemon import KEY_ID, Daemon
from tests.support.programs import ROOT
from tests.support.programs import randen as cli

SEED = "correct-horse-battery"


def test_version_is_the_projects():
    assert randen.__version__ == (ROOT / "VERSION").read_text().strip()


def test_sessions_are_values_that_need_no_daemon(tmp_path):
    client = randen.Client(f"unix:{tmp_path}/absent")
    root = client.session(seed="p", key_id=KEY_ID)
    session = root.child("a").child("b").at(7)
    assert (session.kind, session.key_id) == ("keyed", KEY_ID)
    assert (session.path, session.draw) == (("a", "b"), 7)
    assert (root.path, root.draw) == ((), 0)
    assert len({session, client.session(session.token), root, root.at(1)}) == 3
    with pytest.raises(AttributeError):
        session.draw = 8


def test_a_token_saved_on_windows(client, session):
    assert client.session(f"\ufeff{session.token}\r\n") == session
    with pytest.raises(randen.InvalidArgumentError, match="UTF-16"):
        client.session(session.token.encode("utf-16").decode(errors="replace"))


def test_open_session(client):
    keyed, seeded = client.open_session(), client.open_session(seed_only=True)
    assert (keyed.kind, keyed.key_id, seeded.kind) == ("keyed", KEY_ID, "seed")
    assert keyed != client.open_session()
    assert client.session(keyed.token).bytes(16) == keyed.bytes(16)


def test_an_exported_token_replays_without_the_key(client, daemon):
    session = client.open_session().child("request-81")
    secret = cli("--keys", daemon.keys, "session", "export", session.token).stdout.decode()
    with Daemon() as laptop:
        elsewhere = randen.Client(laptop.address, retry_for=120)
        assert elsewhere.session(secret).child("a").bytes(16) == session.child("a").bytes(16)
        with pytest.raises(randen.UnknownKeyError, match=KEY_ID):
            elsewhere.session(session.token).bytes(16)


def test_a_daemon_that_allows_no_sessions():
    with Daemon("--sessions=off") as daemon:
        client = randen.Client(daemon.address, retry_for=120)
        assert len(client.bytes(5_000_000)) == 5_000_000
        with pytest.raises(PermissionError, match="--sessions=off"):
            client.session(seed="p").bytes(1)


@pytest.mark.parametrize(
    "make",
    [
        lambda c: c.session(),
        lambda c: c.session(seed=None),
        lambda c: c.session(seed=""),
        lambda c: c.session(seed=5.0),
        lambda c: c.session(SEED),
        lambda c: c.session(seed=SEED.encode().ljust(32)),
        lambda c: c.session(seed=SEED * 100),
        lambda c: c.session(seed=SEED + "\ud800"),
        lambda c: c.session(seed="p", key_id=SEED),
        lambda c: c.session(seed="p", key_id=""),
        lambda c: c.session(seed="p", key_id=KEY_ID + "\n"),
        lambda c: c.session(seed="p", generator=SEED),
        lambda c: c.session(seed=SEED, key_id=KEY_ID, generator="trivium"),
        lambda c: c.session(c.session(seed="p").token, key_id=KEY_ID),
        lambda c: c.session(seed=SEED).child(5.0),
        lambda c: c.session(seed=SEED).child(None),
        lambda c: c.session(seed=SEED).child(True),
        lambda c: c.session(seed=SEED).child("é" * 513),
        lambda c: c.session(seed=SEED).at(-1),
        lambda c: c.session(seed=SEED).at(2**64),
    ],
)
def test_bad_sessions_are_refused_without_quoting_the_seed(client, make):
    with pytest.raises((TypeError, randen.InvalidArgumentError)) as raised:
        make(client)
    error = raised.value
    assert SEED not in "".join(traceback.format_exception(error)) + repr([error, error.__context__])


def test_nothing_prints_a_secret(client, daemon):
    seeded = client.session(seed=SEED)
    secret = cli("--keys", daemon.keys, "session", "export", seeded.token).stdout.decode().strip()
    for session in (seeded, client.session(secret)):
        batch = client.batch()
        pending = batch.of(session).bytes(1)
        with pytest.raises(randen.InvalidArgumentError) as cut:
            client.session(session.token[:-1])
        with pytest.raises(randen.InvalidArgumentError) as refused:
            session.normal(1, stddev=-1)
        things = [session, session.cursor(), batch, pending, randen.Random(session).getstate()]
        printed = repr([*things, vars(session), cut.value, refused.value])
        root = session._identity.root
        for leak in (repr(root)[2:-1], session.token[-20:-5]):
            assert leak not in printed


def test_a_cursor_takes_one_draw_for_each_call_however_large(session):
    cursor = session.at(5).cursor()
    assert cursor.last_token is None
    assert cursor.bytes(5_000_000) == session.at(5).bytes(5_000_000)
    assert b"".join(cursor.stream(50, chunk_size=7)) == session.at(6).bytes(50)
    assert cursor.shuffled("abcdefgh") == session.at(7).shuffled("abcdefgh")
    assert cursor.last_token == session.at(7).token
    assert cursor.next() == session.at(8)
    assert cursor.position == session.at(9)


def test_malformed_arguments_take_no_draw(session):
    cursor = session.cursor()
    for call in (lambda: cursor.choice([]), lambda: cursor.normal(-1), lambda: cursor.bytes(2**40)):
        with pytest.raises(randen.InvalidArgumentError):
            call()
    assert (cursor.position, cursor.last_token) == (session, None)
    with pytest.raises(randen.InvalidArgumentError):
        cursor.normal(1, stddev=-1)
    assert cursor.position == session.at(1)


def test_a_counted_draw_has_no_children(session):
    cursor = session.cursor()
    assert cursor.next().child("noise") == session.child("noise")
    for counted in (cursor.next(), cursor.position):
        with pytest.raises(randen.InvalidArgumentError, match=r"next_child\(\).*at\(0\)"):
            counted.child("noise")
        # This is what 1.0 gave.
        assert counted.at(0).child("noise") == session.child("noise")


def test_next_child_takes_a_draw(session):
    cursor = session.at(4).cursor()
    children = [cursor.next_child() for _ in range(3)]
    assert children == [session.child(f"randen.draw.{draw}") for draw in (4, 5, 6)]
    assert len({child.child("noise").normal() for child in children}) == 3
    assert cursor.position == session.at(7)


def test_integers_name_what_their_decimal_text_does(client, session):
    for number in (42, np.int8(42), np.uint64(42), enum.IntEnum("Id", {"ANN": 42}).ANN):
        assert client.session(seed=number) == client.session(seed="42")
        assert session.child(number).token == session.child("42").token
    assert session.child(-(2**70)).path[-1] == "-1180591620717411303424"


def test_last_token_is_that_of_this_thread(session):
    cursor = session.cursor()
    mine = cursor.next().token
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(lambda: cursor.next().token).result()
    assert cursor.last_token == mine
    with ThreadPoolExecutor(1) as pool:
        idle = session.cursor()
        pool.submit(lambda: (idle.next(), idle.next())).result()
    assert idle.last_token == theirs


def test_a_pickle_follows_the_environment_unless_it_names_an_address(daemon, session, monkeypatch):
    monkeypatch.setenv("RANDEN_SERVER", "unix:/on/another/machine")
    found, named = (pickle.dumps(randen.Client(address)) for address in (None, "unix:/named"))
    travelling = pickle.dumps(randen.Client(retry_for=120).session(session.token).with_timeout(99))
    monkeypatch.setenv("RANDEN_SERVER", daemon.address)
    assert pickle.loads(travelling).bytes(8) == session.bytes(8)
    assert daemon.address in repr(pickle.loads(found))
    assert "unix:/named" in repr(pickle.loads(named))


def test_a_checkpoint_that_1_0_pickled(session):
    stored = base64.b64decode(
        "gASV0AAAAAAAAACMEHJhbmRlbi5fYmxvY2tpbmeUjAdTZXNzaW9ulJOUKYGUfZQojAVfbGlua5SMDXJhbmRlbi5f"
        "Y2FsbHOUjARMaW5rlJOUjBByYW5kZW4uX2VuZHBvaW50lIwIRW5kcG9pbnSUk5SMBnVuaXg6eJROKYeUgZROR0Ak"
        "AAAAAAAAh5SBlIwJX2lkZW50aXR5lIwQcmFuZGVuLl9pZGVudGl0eZSMCElkZW50aXR5lJOUKYGUXZQojAFwlE6M"
        "BnJhbmRlbpSMAXGUhZRLA2VidWIu"
    )
    assert pickle.loads(stored).cursor().next() == session.at(3)


def test_a_cursor_does_not_wrap_round(session):
    cursor = session.at(2**64 - 1).cursor()
    cursor.bytes(1)
    with pytest.raises(randen.InvalidArgumentError, match="draw is"):
        cursor.bytes(1)


def test_threads_share_a_cursor(session):
    cursor = session.cursor()
    with ThreadPoolExecutor(8) as pool:
        results = set(pool.map(cursor.bytes, [16] * 100))
    assert results == {session.at(draw).bytes(16) for draw in range(100)}


def test_pickling(client, session):
    client.bytes(1)
    assert len(pickle.loads(pickle.dumps(client)).bytes(8)) == 8
    assert pickle.loads(pickle.dumps(session.at(2))).bytes(8) == session.at(2).bytes(8)
    error = pickle.loads(pickle.dumps(randen.UnavailableError("why")))
    assert (type(error), str(error)) == (randen.UnavailableError, "why")


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.copy, copy.deepcopy])
def test_a_cursor_is_never_duplicated(session, duplicate):
    with pytest.raises(TypeError, match="same draws"):
        duplicate(session.cursor())
