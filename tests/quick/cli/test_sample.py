import base64
import subprocess
from pathlib import Path

import pytest

from tests.quick.cli.support import (
    fails,
    integers,
    model_bytes,
    model_indices,
    numbered,
    running,
    text,
)
from tests.support.daemon import KEY_ID
from tests.support.model.draw import Draw
from tests.support.model.keys import node_key
from tests.support.programs import randen

SESSIONS = {
    "--seed s --draw 3": {"seed": "s", "draw": 3},
    f"--seed s --key-id {KEY_ID} --path p": {"seed": "s", "keyId": KEY_ID, "path": ["p"]},
    "--seed s --generator trivium": {"seed": "s", "generator": "GENERATOR_TRIVIUM"},
}


def local_node(session):
    return {"exported": base64.b64encode(model_bytes(session, 32)).decode()}


def model_reservoir(session, lines, count):
    """The text of docs/reference/cli.md."""
    draw = Draw({"seed": "unused", "generator": session.get("generator", "GENERATOR_RANDEN")})
    draw.node = node_key(local_node(session))
    reader, kept = draw.reader("reservoir"), []
    for sides, line in enumerate(lines, start=1):
        while (product := reader.word() * sides) % 2**64 < 2**64 % sides:
            pass
        place = product >> 64
        if len(kept) < count:
            kept.append(line)
            kept[place], kept[-1] = kept[-1], kept[place]
        elif place < count:
            kept[place] = line
    return kept


@pytest.mark.parametrize("options", SESSIONS)
def test_the_reservoir_is_as_specified(where, options):
    drawn = integers(*where, *options.split(), "sample", "-n", 20, input=numbered(500))
    assert drawn == model_reservoir(SESSIONS[options], range(500), 20)


def test_lines_of_any_length_from_a_file_or_a_pipe():
    lines = [b"%d" % i + b"\xff\n" * (i * 7 % 90) for i in range(900)] + [b"", b"x" * 400_000]
    lines = lines[450:] + lines[:450]
    Path("file").write_bytes(b"\0".join(lines))
    for count in 3, len(lines):
        expected = b"\0".join(model_reservoir({"seed": "s"}, lines, count)) + b"\0"
        sample = ["--seed", "s", "sample", "-zn", count]
        assert randen(*sample, "file").stdout == expected
        assert randen(*sample, input=Path("file").read_bytes()).stdout == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\u00a0 \r\n"])
def test_a_list_of_many_blocks(end):
    entries = [f"{i}{'x' * (i % 70)}" for i in range(20_000)]
    Path("list").write_bytes((end.join(entries) + end).encode())
    sample = ["--seed=s", "sample", "list"]
    assert text(*sample, "-n300").split("\n")[:-1] == model_reservoir({"seed": "s"}, entries, 300)
    picks = model_indices(
        "Sample", {"seed": "s"}, population=20_000, count=99, withReplacement=True
    )
    assert text(*sample, "-rn99") == "".join(f"{entries[i]}\n" for i in picks)


def test_a_smaller_sample_is_a_prefix_and_fresh_ones_differ():
    lines = numbered(100_000)
    ten, many = (integers("--seed", "s", "sample", "-n", n, input=lines) for n in (10, 5000))
    assert ten == many[:10] and len(set(many)) == 5000
    assert integers("sample", "-n9", input=lines) != integers("sample", "-n9", input=lines)


def test_memory_does_not_grow_with_the_pipe():
    def peak_kib():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0])

    block = (b"x" * 99 + b"\n") * 20_000
    with running("sample", "-n", 5, stdin=subprocess.PIPE) as process:
        process.stdin.write(block)
        before = peak_kib()
        for _ in range(50):
            process.stdin.write(block)
        assert peak_kib() - before < 10_000
        assert process.communicate(timeout=120) == (block[:500], b"")


@pytest.mark.parametrize("repeat", [[], ["-r"]])
def test_weights_give_the_result_of_the_rpc(where, repeat):
    weights = [i % 7 / 4 for i in range(60)]
    Path("weights").write_text("".join(f"{weight}\n" for weight in weights))
    sample = [*where, "--seed", "s", "sample", "-n", 40, *repeat, "--weights", "weights"]
    assert integers(*sample, input=numbered(60)) == model_indices(
        "Sample", {"seed": "s"}, weights=weights, count=40, withReplacement=bool(repeat)
    )


@pytest.mark.parametrize("repeat", [[], ["-r"]])
def test_more_than_a_million_weights_use_the_local_stream(where, repeat):
    """Zeros at the end change no draw, so the model needs only the first weights."""
    weights, size = [i % 5 for i in range(100)], 1_000_001
    Path("weights").write_text("".join(f"{w}\n" for w in weights) + "0\n" * (size - 100))
    lines = numbered(100) + b"-\n" * (size - 100)
    drawn = integers(*where, "--seed", "s", "sample", "-n30", *repeat, "-w", "weights", input=lines)
    assert drawn == model_indices(
        "Sample", local_node({"seed": "s"}), weights=weights, count=30, withReplacement=bool(repeat)
    )


def test_weights_as_people_save_them():
    sample = ["--seed", "s", "sample", "-rn99", "--weights", "weights"]
    Path("weights").write_bytes(b"1\n0.5\n20\n")
    clean = randen(*sample, input=numbered(3)).stdout
    Path("weights").write_bytes(b"\xef\xbb\xbf+1.0\r\n\r\n .5\t\r\n2E1")
    assert randen(*sample, input=numbered(3)).stdout == clean


@pytest.mark.parametrize(
    "weights, cause",
    [
        (b"weight\n1\n2\n", 'line 1: the weight "weight" is not a number'),
        (b"1\n\n0,5\n", 'line 3: the weight "0,5"'),
        (b"1\n-2\n", 'line 2: the weight "-2"'),
        (b"nan\n1\n", 'line 1: the weight "nan"'),
        (b"1\n1e-999\n", 'line 2: the weight "1e-999"'),
        ("1\n2\n".encode("utf-16"), "UTF-16"),
        (b"1\ninf\n", "infinite"),
        (b"1\n", "has 1 weights, but standard input has 2 entries"),
        (b"", "has 0 weights"),
        (b"0\n0\n", "all zero"),
        (b"0\n1\n", "weights above zero"),
    ],
)
def test_bad_weights_are_named(weights, cause):
    Path("weights").write_bytes(weights)
    assert cause in fails(1, "sample", "-n2", "--weights", "weights", input=b"a\nb\n")


def test_too_few_entries():
    assert "can't pick 3 from the 2 entries" in fails(1, "sample", "-n3", input=b"a\nb\n")
    assert "from the 2 entries" in fails(1, "sample", "-n", 2**64 - 1, input=b"a\nb\n")
    assert "from the 0 entries" in fails(1, "sample", "-rn1")
    assert randen("sample", "-n0").stdout == randen("sample", "-rn0").stdout == b""
