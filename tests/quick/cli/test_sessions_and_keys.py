import base64
import re
import subprocess
from pathlib import Path

import pytest

from tests.quick.cli.support import fails, model_bytes, text
from tests.support.daemon import KEY, KEY_ID
from tests.support.manual import check_console, code_blocks
from tests.support.model.session_token import token
from tests.support.programs import RANDEN, randen

SESSION = {"seed": "s", "keyId": KEY_ID, "path": ["request"], "draw": 4}


@pytest.mark.parametrize("page", ["docs/replay.md", "docs/cli.md"])
def test_the_commands_of_the_manual(page):
    check_console(code_blocks(page, "console"), Path.cwd())


def test_new_sessions_differ_and_pin_the_key(where):
    first, second = (text(*where, "session", "new") for _ in range(2))
    assert first != second and f"key id: {KEY_ID}\n" in text("session", "show", first)
    assert text(*where, "session", "new", "--seed-only").startswith("randen1.seed.")


def test_a_token_goes_on_to_children_and_draws(where):
    assert randen(*where, "--session", token(SESSION), "bytes", 9).stdout == model_bytes(SESSION, 9)
    show = ["session", "show", token(SESSION), "--token"]
    assert text(*show, "--draw", 7).strip() == token(SESSION | {"draw": 7})
    child = SESSION | {"path": ["request", "deck"], "draw": 0}
    assert text(*show, "--draw", 0, "--path", "deck").strip() == token(child)
    assert "token" in fails(1, "--session", token(SESSION)[:-1], "bytes", 1)


@pytest.mark.parametrize("command", ["bytes 1", "bytes 1 --draw 2", "session show"])
def test_a_counted_draw_has_no_child(where, command):
    message = fails(2, *where, "--session", token(SESSION), "--path", "deck", *command.split())
    assert "--draw 0 --path randen.draw.4" in message


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_a_token_file_in_utf16_is_named(encoding):
    Path("token").write_text(token({"seed": "s"}) + "\r\n", encoding=encoding)
    assert "UTF-16" in fails(1, "--session", "@token", "uuid")
    Path("token").write_text(token({"seed": "s"}) + "\r\n", encoding="utf-8-sig")
    assert text("--session", "@token", "uuid") == text("--seed", "s", "uuid")


@pytest.mark.parametrize(
    "command", ["--seed s session export", "key split --shares 2 --threshold 2 -"]
)
def test_secrets_go_to_a_private_file(command):
    randen(*command.split(), "-o", "secret", input=KEY.hex().encode(), umask=0)
    assert Path("secret").read_text().startswith("randen")
    assert Path("secret").stat().st_mode & 0o777 == 0o600


def test_show_keeps_names_as_text():
    shown = text("--seed", "a\nkind: keyed", "--path", '\x1b[2J"é', "session", "show")
    assert 'seed: "a\\nkind: keyed"\n' in shown and 'path: "\\x1b[2J\\"é"\n' in shown
    assert "safe to log: no" in shown


def test_an_opened_session_is_safe_to_log_and_its_seed_is_no_key(where):
    shown = text("session", "show", text(*where, "session", "new"))
    assert "safe to log: yes" in shown and "seed: (32 random bytes, not shown)" in shown
    shown = text("--seed", KEY.hex(), "--key-id", KEY_ID, "session", "show")
    assert "safe to log: no" in shown and KEY.hex() not in shown


def test_export_says_how_much_it_covers(daemon):
    service = text("--keys", daemon.keys, "session", "new")
    export = ["--keys", daemon.keys, "session", "export", service]
    assert b"all of its requests" in randen(*export).stderr
    assert "all of its requests" in text("session", "show", service)
    one = randen(*export, "--path=request-7")
    assert (
        one.stderr
        == b"This secret covers every draw of this session, and of every child under it.\n"
    )
    assert randen(*export, "--path=request-7", "-q").stderr == b""


def test_export_needs_the_key_itself(daemon, monkeypatch):
    monkeypatch.setenv("RANDEN_SERVER", daemon.address)
    export = ["session", "export", token(SESSION)]
    assert "--keys" in fails(2, *export)
    exported = randen("--keys", daemon.keys, *export).stdout
    monkeypatch.delenv("RANDEN_SERVER")
    assert randen("--session=@-", "bytes", 9, input=exported).stdout == model_bytes(SESSION, 9)
    assert "standard input" in fails(2, "--session=@-", "shuffle", input=exported)


def test_keygen_never_overwrites():
    assert text("keygen") != text("keygen")
    randen("keygen", "-o", "key", umask=0)
    key = Path("key").read_text()
    assert re.fullmatch("[0-9a-f]{64}\n", key) and Path("key").stat().st_mode & 0o777 == 0o600
    assert "never overwritten" in fails(1, "keygen", "-o", "key")
    Path("link").symlink_to("elsewhere")
    fails(1, "keygen", "-o", "link")
    assert Path("key").read_text() == key and not Path("elsewhere").exists()


def test_key_list(daemon):
    assert text("--server", daemon.address, "key", "list") == f"{KEY_ID} current\n"
    Path("current").write_bytes(KEY)
    Path("2027").write_bytes(b"\xef\xbb\xbf" + base64.b64encode(KEY) + b"\r\n")
    assert text("--keys", ".", "key", "list") == f"{KEY_ID} 2027 current\n"
    Path("2027").write_text("hunter2")
    message = fails(1, "--keys", ".", "key", "list")
    assert "randen keygen" in message and "hunter2" not in message


def test_any_threshold_of_shares_gives_the_key():
    split = ["key", "split", "--shares=5", "--threshold=3", "-"]
    shares = randen(*split, input=KEY.hex().encode()).stdout.splitlines()
    assert len(shares) == 5
    assert text("key", "combine", input=b"\r\n".join(shares[::-2])) == KEY.hex() + "\n"
    fails(1, "key", "combine", "-o", "key", input=b"\n".join(shares[:2]))
    randen("key", "combine", "-o", "key", input=b"\n".join(shares))
    assert Path("key").read_text() == KEY.hex() + "\n"
    assert shares[0].decode() not in fails(2, "key", "combine", shares[0].decode())
    assert "1 MiB" in fails(1, "key", "combine", input=b"x" * 1_100_000)


def test_a_secret_that_the_shell_redirects_is_closed_to_other_users():
    subprocess.run(["sh", "-c", 'umask 022 && "$0" keygen > key', RANDEN], check=True)
    assert Path("key").stat().st_mode & 0o777 == 0o600 and len(Path("key").read_text()) == 65
