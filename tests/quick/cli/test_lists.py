"""Lists and tables as people, Windows and spreadsheets save them."""

import csv
import io
import random
from pathlib import Path

import pytest

from tests.quick.cli.support import fails, numbered, text
from tests.support.programs import randen

COMMANDS = [
    "list",
    "--seed=s sample -n3",
    "--seed=s sample -rn9",
    "--seed=s assign --arm=a=1 --arm=b=1",
]
CLEAN = "ann\nbö\ncy 2\n"

LISTS = {
    "BOM and CRLF": "\ufeffann\r\nbö\r\ncy 2\r\n",
    "CR": "ann\rbö\rcy 2\r",
    "no last line end": "ann\nbö\ncy 2",
    "blank lines": "\nann\n\n \t\nbö\n\u00a0\n\u200b\u3000\ncy 2\n\n\n",
    "white space": " ann\t\n\u00a0bö\u202f\n\u202acy 2\u202c \n",
    "joined files": "\ufeffann\r\n\ufeffbö\ncy 2\r\n\x1a",
}

TABLES = {
    "plain": "user,w\nann,1\nbö,2.5\ncy 2,1000\n",
    "Excel": "\ufeffuser,w,\r\nann,1,\r\n,,\r\nbö,2.5,\r\ncy 2,1.00E+03,\r\n,,\r\n",
    "German Excel": "user;w\r\nann;1\r\nbö;2,500\r\ncy 2;1000\r\n;\r\n",
    "tabs": 'note\tuser\tw\n"Al" said\tann\t1\na, b; c\tbö\t2,5\n\tcy 2\t1000',
    "CR": "user,w\rann,1\rbö,2.5\rcy 2,1000\r",
    "all quoted": '\ufeff"user","w"\n"ann","1"\n"",""\n"bö","2.5"\n"cy 2","1000"\n',
    "padded": 'w , user \n1, "ann" \n2.5,\u00a0bö\n   \n1000, cy 2\n',
    "other letter case": "USER,W\nann,1\nbö,2.5\ncy 2,1000\n",
    "pandas": ",user,w\n0,ann,1.0\n1,,7.0\n2,bö,2.5\n3,cy 2,1000.0\n",
    "titles": "sep=|\nEntrants, May\n# by the shop\n\nuser|w\nann|1\nbö|2.5\ncy 2|1000\n",
    "cells of many lines": 'user,"a\nnote",w\nann,"x,\r\n""y"",3\n",1\nbö,,2.5\ncy 2,,1000\n',
    "thousands": 'user,w\nann,1\nbö,2.5\ncy 2,"1,000"\n',
    "French thousands": "user;w\nann;1,00\nbö;2,50\ncy 2;1\u202f000,00\n",
    "short rows": "user,w,note\nann,1\nbö,2.5,late\ncy 2,1000\n",
    "joined files": "user,w\nann,1\n\ufeffuser,w\nbö,2.5\ncy 2,1000\n",
}


@pytest.mark.parametrize("saved", LISTS)
def test_a_list_gives_the_clean_result(saved):
    for command in map(str.split, COMMANDS):
        assert text(*command, input=LISTS[saved].encode()) == text(*command, input=CLEAN.encode())


@pytest.mark.parametrize("saved", TABLES)
def test_a_table_gives_the_result_of_the_clean_list(saved):
    table, clean = TABLES[saved].encode(), CLEAN.encode()
    for command in map(str.split, COMMANDS):
        assert text(*command, "--column=user", input=table) == text(*command, input=clean)
    Path("weights").write_text("1\n2.5\n1000\n")
    sample = ["--seed=s", "sample", "-rn9999"]
    drawn = text(*sample, "--column=user", "--weights-column=w", input=table)
    assert drawn == text(*sample, "--weights=weights", input=clean)


def test_only_the_chosen_column_must_be_utf8():
    table = "user,città\nann,Köln\n".encode("cp1252")
    assert text("list", "--column=user", input=table) == "ann\n"
    assert "not UTF-8" in fails(1, "list", "--column=città", input=table)


@pytest.mark.parametrize("separator", ",;\t")
def test_what_pythons_csv_module_writes_reads_back(separator):
    rng, file = random.Random(1), io.StringIO()
    noise = ["".join(rng.choices('ab ,;\t"\n\r', k=rng.randrange(40))) for _ in range(20_000)]
    entries = ["<" + "".join(rng.choices('aé ,;\t"', k=5)) + ">" for _ in noise]
    rows = [("a", "user", "b"), *zip(noise, entries, reversed(noise), strict=True)]
    csv.writer(file, delimiter=separator).writerows(rows)
    assert (
        text("list", "-cuser", "--quotes=csv", input=file.getvalue().encode()).split("\n")[:-1]
        == entries
    )


@pytest.mark.parametrize(
    "flaw", ["\n", " \n", "x \n", " x\n", "x\r\n", "x\ry\n", "\u00a0\n", "\ufeffx\n"]
)
def test_a_flaw_is_found_at_any_place_in_a_long_list(flaw):
    """Each flaw has a block of 128 KiB to itself, and lies near the end of a step of 64 bytes."""
    tidy = "a" * 63 + "\n"
    saved = "".join(tidy * 2100 + "b" * shift + "\n" + flaw for shift in (60, 61, 62, 63, 64) * 4)
    Path("list").write_bytes(saved.encode())
    clean = "".join(f"{entry}\n" for entry in saved.replace("\ufeff", "").split())
    sample = ["--seed=s", "sample", "-n", clean.count("\n")]
    same = (
        text("list", "list") == clean,
        text(*sample, "list") == text(*sample, input=clean.encode()),
    )
    assert same == (True, True)


@pytest.mark.parametrize("shift", [0, 61, 62, 63])
def test_utf8_is_judged_as_python_does(shift):
    good = [letter.encode() for letter in "é€한ह🎲"]
    bad = [b"\xc3", b"\xa9", b"\xe2\x82", b"\xc3\xa9\xa9", b"\xc0\xaf", b"\xed\xa0\x80", b"\xff"]
    for middle in good + bad:
        done = randen("list", input=b"x" * shift + middle + b"x" * 70, check=False)
        assert (b"not UTF-8" in done.stderr) == (middle in bad), middle


def test_a_blank_never_wins():
    for seed in range(8):
        sample = ["--seed", seed, "sample", "-n1"]
        assert text(*sample, input=b"\xef\xbb\xbfann\nbo\n\n") == text(*sample, input=b"ann\nbo\n")
    assert "from the 2 entries" in fails(1, "sample", "-n3", input=b"ann\nbo\n\n")
    for row in b",,", b";", b'""':
        assert "empty row" in fails(1, "sample", "-n1", input=numbered(50_000) + row)


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#DIV/0!", "#NV"])
def test_a_failed_formula_never_wins(error):
    lines = numbered(50_000) + f"{error}\r\n".encode()
    for options in ["-n1"], ["-rn1"], ["-n1", "--no-header", "--column=1"]:
        message = fails(1, "sample", *options, input=lines)
        assert f'line 50001: "{error}" is a spreadsheet\'s error' in message
    assert text("sample", "-n1", "--raw", input=error.encode()) == f"{error}\n"
    assert text("list", "--column=tag", input=f"tag,note\n#1,{error}\n".encode()) == "#1\n"


@pytest.mark.parametrize(
    "name, first_line",
    [("list", "E-mail"), ("list", "Kunde;Lose"), ("list", '"a","b"'), ("LIST.CSV", "Kunde")],
)
def test_what_may_be_a_header_needs_an_option(name, first_line):
    Path(name).write_text(first_line + "\n")
    assert "--column" in fails(1, "sample", "-n1", name)
    for option in "--no-header", "--raw":
        assert text("sample", "-n1", name, option) == first_line + "\n"


@pytest.mark.parametrize("above", ["sep=,", "# Exported: today", "Entrants of May\n"])
def test_a_header_below_a_title_never_wins(above):
    assert "--column" in fails(1, "sample", "-n1", input=f"{above}\nname,land\nann,DE".encode())


@pytest.mark.parametrize(
    "line",
    ["Lee, Ann", "ann@example.com,3", '{"id": 1, "name": "ann"}', '12:00 "GET /"\tok', "1,2"],
)
def test_sample_takes_other_lines_whole(line):
    assert text("sample", "-n1", input=line.encode()) == line + "\n"


@pytest.mark.parametrize("options", [[], ["--column=user"]])
@pytest.mark.parametrize(
    "saved, cause",
    [
        ("user\nann\n".encode("utf-16"), "UTF-16"),
        ("user\nann\n".encode("utf-16-le"), "UTF-16"),
        ("user\nann\n".encode("utf-16-be"), "UTF-16"),
        ("user\nbö\n".encode("cp1252"), "line 2: it is not UTF-8"),
        (b"user\nann\0\n", "line 2: it has a NUL"),
        (b"PK\x03\x04\x14\0", "workbook"),
    ],
)
def test_other_encodings_are_named(options, saved, cause):
    assert cause in fails(1, "sample", "-n1", *options, input=saved)


@pytest.mark.parametrize(
    "table, cause",
    [
        ("", "has no header"),
        ("name,w\nann,1\n", 'no column "user", but "name", "w"'),
        ("user,w,user\n", "columns 1 and 3"),
        ("user,w\nLee, Ann,1\n", 'line 2: "Lee, Ann,1" has 3 cells'),
        ("user,w\nann,1\n(1 row)\n", 'line 3: "(1 row)" has 1 cell'),
        ("user,w\nann,1\nTotal,1\n", "line 3: it looks like a total"),
        ('user,w\n"ann,1\nbo,2\n', "line 2: a quote opens"),
        ('user,w\n"ann,1\n"bo",2\n', "line 2: a quote opens"),
        ('user,w\n"a\nb",1\n', "line break"),
        ('x,user,w\n"\n\n",ann,1\n,bo,\n', 'line 5: the weight "" is not a number'),
        ("user,w\nann,#DIV/0!\n", "is not a number"),
        ('user,w\nann,"1,250"\n', "thousands"),
        ("user;w\nann;1.250\n", "thousands"),
        ("user\tw\nann\t1.250\nbo\t0,5\n", "another decimal mark"),
    ],
)
def test_an_ambiguous_table_is_refused(table, cause):
    sample = ["sample", "-n1", "--column=user", "--weights-column=w"]
    assert cause in fails(1, *sample, input=table.encode())


def test_an_open_quote_does_not_take_all_memory():
    table = b'user\n"' + b"x\n" * 9_000_000 + b'"\n'
    assert "line 2: a quote opens" in fails(1, "list", "-cuser", input=table)


def test_blank_rows_in_items_and_weights():
    def sample(items, weights, *options):
        Path("weights").write_text(weights)
        command = ["--seed=s", "sample", "-rn99", "--weights=weights", *options]
        done = randen(*command, input=items.encode(), check=False)
        return done.stdout or done.stderr

    clean = sample("a\nb\nc\n", "1\n2\n3\n")
    assert len(clean) == 2 * 99
    assert sample("a\n\nb\nc\n", "1\n\n2\n3\n\n") == sample("a\n\nb\nc\n", "1\n2\n3\n") == clean
    assert sample("a\n\nb\nc\n", "n,w\na,1\n,\nb,2\nc,3\n", "--weights-column=w") == clean
    assert b"from number 2 on" in sample("a\n\nb\nc\n", "1\n2\n\n3\n")
