"""Runs docs/recipes.md, and checks what each recipe promises."""

from itertools import islice

import pytest
import randen

from tests.harness.daemon import KEY, Daemon
from tests.harness.manual import code_blocks, run_python, run_shell


def recipe(section):
    return lambda language: code_blocks("docs/recipes.md", language, section)


def served_by(daemon, **variables):
    return {"RANDEN_SERVER": daemon.address} | variables


def test_replay(daemon, tmp_path):
    blocks = recipe("Replay a failed request")
    dealer, service, replay = blocks("python")
    (tmp_path / "dealer.py").write_text(dealer)
    log = run_python([service], tmp_path, served_by(daemon)).splitlines()
    (_, _, other_hand), (_, token, hand) = (line.split(" ", 2) for line in log)
    run_shell(blocks("sh"), tmp_path, {"KEYS": str(daemon.keys), "TOKEN": token})
    with Daemon() as laptop:
        assert run_python([replay], tmp_path, served_by(laptop)).strip() == hand != other_hand


def test_training_epoch(daemon, monkeypatch):
    monkeypatch.setenv("RANDEN_SERVER", daemon.address)
    names = {}
    exec(*recipe("A sharded, resumable training epoch")("python"), names)
    batches, run = names["batches"], names["run"]

    def train(workers, batch_size, done, steps=None):
        shards = [batches(run, 0, 1003, batch_size, rank, workers, done) for rank in range(workers)]
        results = [result for step in islice(zip(*shards, strict=True), steps) for result in step]
        return [index for indices, _ in results for index in indices], results[-1][1]

    before, checkpoint = train(8, 16, 0, steps=3)
    after, _ = train(3, 50, checkpoint)
    assert before + after == run.child("epoch-0").permute(1003).tolist()
    assert sorted(before + after) == list(range(1003))


def test_ab_test(daemon, tmp_path):
    blocks = recipe("An A/B test that survives a key rotation")
    start, serve = blocks("python")
    token = run_python([start], tmp_path, served_by(daemon)).strip()
    arms = run_python([serve], tmp_path, served_by(daemon, EXPERIMENT=token))
    assert 50 < arms.split().count("green") < 150

    new_key = bytes(reversed(KEY))
    with Daemon(keys={"current": new_key, "previous": KEY}) as rotated:
        assert run_python([serve], tmp_path, served_by(rotated, EXPERIMENT=token)) == arms
        secret = run_shell(blocks("sh"), tmp_path, {"KEYS": str(rotated.keys), "EXPERIMENT": token})
    with Daemon(keys={"current": new_key}) as retired:
        assert run_python([serve], tmp_path, served_by(retired, EXPERIMENT=secret)) == arms
        with pytest.raises(randen.UnknownKeyError):
            randen.Client(retired.address, retry_for=120).session(token).arm("user", {"a": 1})


def test_raffle(daemon, tmp_path):
    blocks = recipe("A raffle that outsiders can check")
    commit, check = blocks("sh")
    entrants = tmp_path / "entrants.txt"
    entrants.write_text("".join(f"ticket {number}\n" for number in range(5000)))
    run_shell([commit], tmp_path, {"KEYS": str(daemon.keys)})

    public = {"PUBLIC_VALUE": "4 8 15 16 23 42"}
    winners = run_python(blocks("python"), tmp_path, served_by(daemon, **public))
    assert len(set(winners.splitlines())) == 3
    assert run_shell([check], tmp_path, public) == winners
    assert run_shell([check.replace("-n 3", "-n 4")], tmp_path, public).startswith(winners)
    assert run_shell([check], tmp_path, {"PUBLIC_VALUE": "another"}) != winners

    entrants.write_text(entrants.read_text() + "a friend\n")
    with pytest.raises(AssertionError, match="entrants.txt: FAILED"):
        run_shell([check], tmp_path, public)
