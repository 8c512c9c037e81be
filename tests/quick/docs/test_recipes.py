"""Runs docs/recipes.md, and checks what each recipe promises."""

from types import SimpleNamespace

import pytest
import randen

from client.python.tests.programs import environment
from tests.support.daemon import KEY, KEY_ID, Daemon
from tests.support.manual import code_blocks, run_python, run_shell


def recipe(section):
    return lambda language: code_blocks("docs/recipes.md", language, section)


def served_by(daemon, **variables):
    return environment(daemon) | variables


def names_of(section, daemon, monkeypatch, block=0, **variables):
    """Runs one block of a recipe in this process, and returns what it defines."""
    for name, value in {"RANDEN_SERVER": daemon.address, **variables}.items():
        monkeypatch.setenv(name, value)
    exec(recipe(section)("python")[block], names := {})
    return SimpleNamespace(**names)


def test_baggage(daemon, monkeypatch):
    pytest.importorskip("opentelemetry.baggage")
    chain = names_of("One session down a chain of services", daemon, monkeypatch)
    token, (first, second) = chain.front_end({})
    replayed = chain.client.session(token).cursor().next_child()
    assert first == replayed.rng().shuffled(range(10)) != second

    chosen_by_the_caller = chain.headers_for(chain.client.session(token))
    assert chain.front_end(chosen_by_the_caller)[0] != token
    with pytest.raises(ValueError, match="only keyed"):
        chain.headers_for(chain.client.session(seed="p"))


EXPERIMENTS = "Experiments that ramp, and survive a key rotation"


def test_experiments_move_nobody_who_should_stay(daemon, monkeypatch):
    token = randen.Client(daemon.address).session(seed="button", key_id=KEY_ID).token
    arms = names_of(EXPERIMENTS, daemon, monkeypatch, block=1, EXPERIMENT=token)

    def moves(before, after):
        return {(old, new) for old, new in zip(before, after, strict=True) if old != new}

    assert moves(arms.monday, arms.friday) == {("control", "green")}
    assert 150 < arms.friday.count("holdout") < 250
    assert moves(arms.pilot, arms.launch) == {(None, "a"), (None, "b")}
    assert moves(arms.march, arms.april) == {(None, ("font", "old")), (None, ("font", "new"))}
    assert 240 < arms.april.count(("banner", "new")) < 360


def test_experiments_survive_a_rotation(daemon, tmp_path):
    blocks = recipe(EXPERIMENTS)
    start, serve = blocks("python")
    serve = [serve, "print(friday, launch, april)"]
    token = run_python([start], tmp_path, served_by(daemon)).strip()
    arms = run_python(serve, tmp_path, served_by(daemon, EXPERIMENT=token))

    new_key = bytes(reversed(KEY))
    with Daemon(keys={"current": new_key, "previous": KEY}) as rotated:
        assert run_python(serve, tmp_path, served_by(rotated, EXPERIMENT=token)) == arms
        secret = run_shell(blocks("sh"), tmp_path, {"KEYS": str(rotated.keys), "EXPERIMENT": token})
    with Daemon(keys={"current": new_key}) as retired:
        assert run_python(serve, tmp_path, served_by(retired, EXPERIMENT=secret)) == arms
        with pytest.raises(randen.UnknownKeyError):
            randen.Client(retired.address, retry_for=120).session(token).arm("user", {"a": 1})


PRIVACY = "Privacy noise that asking again can't average away"


@pytest.fixture
def noisy_count(daemon, monkeypatch, tmp_path):
    """Starts the recipe's program anew, on the same ledger."""
    monkeypatch.chdir(tmp_path)
    token = randen.Client(daemon.address).session(seed="census", key_id=KEY_ID).token
    return lambda: names_of(PRIVACY, daemon, monkeypatch, NOISE=token).noisy_count


def test_privacy_noise(noisy_count, daemon, monkeypatch):
    count = noisy_count()
    answer = count(500, "2027-01", "smokers", 1e-6)
    assert type(answer) is int and answer == count(500, "2027-01", "smokers", 1e-6)
    # A snapshot that changes after all must not show by how much.
    assert count(501, "2027-01", "smokers", 1e-6) == answer
    others = (
        ("2027-02", "smokers", 1e-6),
        ("2027-01", "drivers", 1e-6),
        ("2027-01", "smokers", 2e-6),
    )
    assert len({answer, *(count(500, *other) for other in others)}) == 4
    guessable = randen.Client(daemon.address).session(seed="census").token
    with pytest.raises(SystemExit, match="guesses a seed"):
        names_of(PRIVACY, daemon, monkeypatch, NOISE=guessable)


def test_each_version_of_the_data_spends_the_privacy_budget(noisy_count):
    answers = [noisy_count()(500, version, "smokers", 0.25) for version in range(4)]
    with pytest.raises(PermissionError, match="budget is spent"):
        noisy_count()(500, 4, "smokers", 0.25)
    assert noisy_count()(500, 3, "smokers", 0.25) == answers[3]


def test_raffle(daemon, tmp_path):
    blocks = recipe("A raffle that outsiders can check")
    commit, check = blocks("sh")
    entrants = tmp_path / "entrants.txt"
    rows = "".join(f'{number}," zoë{number}@example.org"\r\n,\r\n' for number in range(5000))
    (tmp_path / "entries.csv").write_bytes(f"ticket,email\r\n{rows}".encode("utf-8-sig"))
    run_shell([commit], tmp_path, {"KEYS": str(daemon.keys)})

    public = {"PUBLIC_VALUE": "4 8 15 16 23 42"}
    winners = run_shell([check], tmp_path, public)
    assert len(set(winners.splitlines())) == 3 and winners.count("zoë") == 3
    raffle = randen.Client.in_process().session((tmp_path / "raffle.secret").read_text())
    drawn = raffle.child(public["PUBLIC_VALUE"]).reservoir(entrants.read_text().splitlines(), 3)
    assert drawn == winners.splitlines()
    assert run_shell([check.replace("-n 3", "-n 4")], tmp_path, public).startswith(winners)
    assert run_shell([check], tmp_path, {"PUBLIC_VALUE": "another"}) != winners

    entrants.write_text(entrants.read_text() + "a friend\n")
    with pytest.raises(AssertionError, match="entrants.txt: FAILED"):
        run_shell([check], tmp_path, public)
