import re

import pytest

from tests.quick.cli.support import fails, text
from tests.support.programs import ROOT, randen


@pytest.mark.parametrize(
    "command, cause",
    [
        ("", "a command is required"),
        ("frob", 'unknown command "frob"'),
        ("session", "new, show, export"),
        ("--sesion=secret bytes", 'option "--sesion"\n'),
        ("bytes 1 -x", 'option "-x"'),
        ("bytes 1 --hex=yes", "takes no value"),
        ("bytes 1 --seed", "needs a value"),
        ("bytes 1 2", 'extra operand "2"'),
        ("bytes -1", "SIZE"),
        ("bytes 16E", "SIZE"),
        ("bytes 1.5K", "SIZE"),
        ("bytes 1 --hex --base64", "--base64"),
        ("bytes 1 --offset 1", "--offset needs --seed"),
        ("bytes 1 --path p", "--path needs --seed"),
        ("bytes 1 --generator trivium", "--generator needs --seed"),
        ("bytes 1 --key-id 5f2bdb8e06cda2dc", "--key-id needs --seed"),
        ("bytes 1 --seed=", "--seed is empty"),
        ("bytes 1 --seed s --key-id=", "--key-id is empty"),
        ("bytes 1 --seed s --seed t", "twice"),
        ("bytes 1 --seed s --session t", "--seed allows no token"),
        ("bytes 1 --seed s --generator mt", "randen or trivium"),
        ("bytes 1 --seed s --key-grade", "--key-grade"),
        ("bytes 1 --server=", "--server is empty"),
        ("bytes 1 --server unix:s --keys .", "--keys"),
        ("bytes 1 --tls-ca ca", "needs --server"),
        ("bytes 1 --server unix:s --tls-ca=", "--tls-ca is empty"),
        ("bytes 1 --server unix:s --tls-cert c", "go together"),
        ("bytes 1 --round-robin", "needs --server"),
        ("int 1", "MIN MAX"),
        ("int 1 9223372036854775808", "the maximum"),
        ("numbers fish", "DIST"),
        ("numbers poisson", "--mean is required"),
        ("numbers poisson --mean 1 file", "needs --each"),
        ("numbers poisson --each mean -n2", "--count allows no --each"),
        ("numbers poisson --each mean --mean 2", "given twice"),
        ("numbers poisson --each rate", "a parameter of poisson"),
        ("numbers dirichlet --each alpha", "that is one number"),
        ("numbers dirichlet --alpha 1,,2", "numbers such as"),
        ("numbers binomial --n 2.5 --p 1", "whole number"),
        ("numbers normal --rate 2", "not a parameter of normal"),
        ("numbers normal --mean 1,5", "must be a number"),
        ("numbers bernoulli", "--p is required"),
        ("token --length 4294967297", "the limit"),
        ("permute 5", "--seed or --session"),
        ("sample", "--count is required"),
        ("sample -n0 --weights -", "only one"),
        ("--seed s assign --arm a", "NAME=WEIGHT"),
        ("--seed s assign --arm a=1:", "NAME=FROM:TO"),
        ("--seed s assign --arm a=0:10 --arm b=90", "every --arm has a range"),
        ("--seed s assign --arm a=1 --column=", "--column is empty"),
        ("--seed s assign --arm a=1 --no-header --column user", "a whole number"),
        ("sample -n1 --raw --column user", "can't be combined"),
        ("sample -n1 --weights-column tickets", "needs --column"),
        ("shuffle --random-source=file", "--seed"),
        ("token --symbol a --symbol b --alphabet ab", "can't be combined"),
        ("health", "--server or RANDEN_SERVER"),
        ("--seed s keygen", "uses no session"),
        ("--server unix:s keygen", "never travel"),
        ("key split --shares 2 --threshold 3 key", "threshold"),
        ("bench", "--server is required"),
    ],
)
def test_wrong_usage_is_named(command, cause):
    assert cause in fails(2, *command.split())


def test_every_command_has_help_and_is_in_the_manual():
    listed = text("--help").split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"^  (\S+(?: \S+)?)  ", listed, re.MULTILINE)
    assert len(names) == len(listed.splitlines()) > 10
    manual = (ROOT / "docs/reference/cli.md").read_text()
    for name in names:
        assert text(*name.split(), "-h").startswith(f"usage: randen {name} ")
        assert f"`{name}" in manual


def test_version():
    assert text("--version") == f"randen {(ROOT / 'VERSION').read_text().strip()}\n"


@pytest.mark.parametrize(
    "slip",
    [
        "bytes 16 {token}",
        "{token}",
        "shuffle {token}",
        "--session @{token} uuid",
        "key split --shares 3 --threshold 2 {key}",
        "--keys {key} key list",
        "--server localhost:1 --tls-cert={pem} --tls-key={pem} uuid",
    ],
)
def test_a_secret_in_the_wrong_place_is_not_quoted(slip):
    secrets = {
        "token": randen("--seed", "hush", "session", "export").stdout.decode().strip(),
        "key": randen("keygen").stdout.decode().strip(),
        "pem": "-----BEGIN PRIVATE KEY-----\nc2VjcmV0c2VjcmV0c2VjcmV0",
    }
    done = randen(*(word.format(**secrets) for word in slip.split()), check=False)
    assert done.returncode != 0 and b"not shown" in done.stderr
    assert not any(secret[-20:].encode() in done.stderr for secret in secrets.values())
