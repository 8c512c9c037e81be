"""Records that the model writes, exported and shown."""

import json
import textwrap
from pathlib import Path

import pytest
from cryptography import x509

from tests.quick.cli.support import fails, text
from tests.quick.server.test_callers import OTHER_KEY, entry, teams_in
from tests.support.daemon import KEY, KEY_ID
from tests.support.model.rng import Rng
from tests.support.programs import randen


def request(seed="request-1", key_id=KEY_ID):
    """An Rng, and the values of its draws."""
    rng = Rng({"seed": seed} | ({"keyId": key_id} if key_id else {}), [KEY])
    dice = rng.draw([], "integer", 2, {"min": 1, "max": 6})
    delay = rng.draw(["retry", "delay"], "exponential", 1, {"rate": 2.0})
    return rng, [dice(), delay()]


RNG, VALUES = request()
RECORD, EXPORTED = RNG.record(), RNG.exported()


def test_export_adds_the_key(where):
    done = randen(*where, "record", "export", RECORD)
    assert done.stdout.decode() == EXPORTED + "\n" and b"no other request" in done.stderr
    assert randen(*where, "record", "export", "-qo", "secret", RECORD, umask=0).stderr == b""
    assert Path("secret").read_bytes() == done.stdout
    assert Path("secret").stat().st_mode & 0o777 == 0o600


def test_an_exported_record_needs_no_daemon(monkeypatch):
    monkeypatch.setenv("RANDEN_SERVER", f"unix:{Path.cwd()}/none")
    Path("secret").write_text(EXPORTED + "\r\n", encoding="utf-8-sig")
    shown = text("record", "show", "@secret")
    for operands in [], ["-"], ["@-"]:
        assert text("record", "show", *operands, input=EXPORTED.encode()) == shown
    assert ", ".join(VALUES[0]) in shown and repr(VALUES[1][0]) in shown
    assert text("record", "export", "@secret") == EXPORTED + "\n"


def test_show_as_json(where):
    shown = json.loads(text(*where, "record", "show", "--json", RECORD))
    assert [draw["values"] for draw in shown["draws"]] == VALUES
    assert [draw["name"] for draw in shown["draws"]] == [[], ["retry", "delay"]]
    assert (shown["commitment"], shown["left_out"]) == (RNG.commitment, [])


def test_show_says_what_it_left_out():
    rng, _ = request()
    for _ in range(5000):
        rng.draw(["loop"], "uniform", 1, {})
    shown = text("record", "show", rng.exported())
    assert "left out: draws " in shown and " to 5000 of " in shown


def test_names_stay_text():
    rng, _ = request()
    name = "a\x1b[2J\nleft out: \u009b\u202e\x7f"
    rng.draw([name], "uniform", 1, {})
    shown = text("record", "show", rng.exported())
    assert all(line.isprintable() for line in shown.split("\n")) and "\nleft out" not in shown
    as_json = text("record", "show", "--json", rng.exported())
    assert as_json.strip().isprintable() and json.loads(as_json)["draws"][-1]["name"] == [name]


PASTED = {
    "quotes": f"'{RECORD}'",
    "chat": f"Can you look at `{RECORD}`?",
    "sentence": f"It failed with {RECORD}. Any idea why?",
    "logfmt": f"level=error pod=randen-record-keeper rng={RECORD} status=500",
    "JSON": json.dumps({"message": f"failed:\n{RECORD}", "rng.record": RECORD}),
    "more lines": f"12:00 {RECORD}\n12:01 the next line\n",
    "wrapped": "Here it is:\r\n  " + "\r\n  ".join(textwrap.wrap(RECORD, 40)) + "\r\nThanks",
}


@pytest.mark.parametrize("pasted", PASTED.values(), ids=PASTED)
def test_a_record_as_people_paste_it(daemon, pasted):
    export = ["--keys", daemon.keys, "record", "export"]
    assert text(*export, pasted) == text(*export, input=pasted.encode()) == EXPORTED + "\n"


def test_a_record_that_is_wrapped_anywhere():
    for width in range(30, len(EXPORTED), 3):
        wrapped = "\n".join(EXPORTED[i : i + width] for i in range(0, len(EXPORTED), width))
        assert text("record", "export", input=wrapped.encode()) == EXPORTED + "\n"


@pytest.mark.parametrize(
    "given, cause",
    [
        (b"", "empty"),
        (RECORD[:-9].encode(), "cut short"),
        ((RECORD[:-9] + RECORD[-9:].swapcase()).encode(), "changed"),
        (RECORD.encode("utf-16"), "UTF-16"),
        (RNG.token.encode(), "a session's token"),
        (RECORD.replace("record1", "record2").encode(), "version"),
        (f"{RECORD}\n{request('request-2')[0].record()}".encode(), "more than one"),
        (b"randen-record1." + b"a" * 900_000 + b" b" * 9999, "limit"),
        (b"randen-" * 200_000, "1 MiB"),
    ],
    ids=range(9),
)
def test_a_bad_record(where, given, cause):
    assert cause in fails(1, *where, "record", "export", "-o", "secret", input=given)
    assert not Path("secret").exists()


def test_wrong_usage():
    assert KEY_ID in fails(2, "record", "show", RECORD)
    assert "@FILE" in fails(2, "record", "show", "request.txt")
    Path("randen.record").write_text(EXPORTED)
    assert "@FILE" in fails(2, "record", "show", "randen.record")
    assert "no effect" in fails(2, "record", "show", EXPORTED, "--path=a")
    assert EXPORTED[-40:] not in fails(2, "record", "show", "-", EXPORTED)


def test_a_record_with_no_key_says_that_it_covers_more():
    rng, _ = request(key_id=None)
    done = randen("record", "export", rng.record())
    assert done.stdout.decode() == rng.exported() + "\n" and b"all else" in done.stderr


def test_an_export_opens_no_other_request():
    other, _ = request("request-2")
    key = text("record", "export", EXPORTED).strip().rpartition(".")[2]
    with_our_key = f"{other.exported().rpartition('.')[0]}.{key}"
    assert "seal is broken" in fails(1, "record", "show", with_our_key)
    assert "seal is broken" in fails(1, "record", "show", EXPORTED.replace(RNG.token, other.token))
    assert KEY_ID in fails(1, "--session", RNG.token, "uuid")


def test_a_caller_exports_only_its_own_teams_records(tmp_path):
    with teams_in(tmp_path) as teams:
        callers = [entry(name, keys=name) for name in ("owner", "other")]
        daemon = teams.start(callers, {"owner": KEY, "other": OTHER_KEY})

        def as_caller(name):
            issued = teams.ca.issue(
                name, names=[x509.UniformResourceIdentifier(f"spiffe://corp/{name}")]
            )
            tls = ["--tls-ca", teams.ca.cert, "--tls-cert", issued.cert, "--tls-key", issued.key]
            return ["--server", daemon.tcp, *tls, "record"]

        assert text(*as_caller("owner"), "export", RECORD) == EXPORTED + "\n"
        for command in "export", "show":
            assert KEY_ID in fails(1, *as_caller("other"), command, RECORD)
            assert "callers" in fails(1, *as_caller("stranger"), command, RECORD)
