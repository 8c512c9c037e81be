"""Ranges move nobody who should stay, and no token has an invisible letter."""

from collections import Counter

import pytest

SESSION = {"seed": "shop", "path": ["checkout"]}
UNITS = [f"user-{n}" for n in range(20_000)]


def arms_of(ranges):
    return [{"name": name, "range": {"from": low, "to": high}} for name, low, high in ranges]


@pytest.fixture(scope="module")
def assigned(ask):
    def assigned(*ranges):
        names = [name for name, _, _ in ranges] + [None]
        reply = ask("Assign", session=SESSION, units=UNITS, arms=arms_of(ranges))
        return [names[index] for index in reply.indices]

    return assigned


def test_a_ramp_moves_only_the_units_that_it_takes_in(assigned):
    before = assigned(("holdout", 0, 10), ("control", 10, 95), ("green", 95, 100))
    after = assigned(("green", 50, 100), ("holdout", 0, 10), ("control", 10, 50))
    moves = Counter((old, new) for old, new in zip(before, after, strict=True) if old != new)
    assert moves == {("control", "green"): pytest.approx(9000, abs=400)}
    assert before.count("holdout") == pytest.approx(2000, abs=250)


def test_gaps_empty_ranges_and_repeated_names(assigned):
    arms = assigned(("a", 0, 5), ("off", 2, 2), ("b", 5, 10), ("a", 80, 100))
    expected = {"a": 5000, "b": 1000, None: 14_000}
    assert Counter(arms) == pytest.approx(expected, abs=350)
    assert set(assigned(("nobody", 0, 0))) == {None}
    assert set(assigned(("everybody", 0, 100))) == {"everybody"}


@pytest.mark.parametrize(
    "arms, expected",
    [
        (arms_of([("a", 40, 60), ("b", 70, 80), ("c", 0, 41)]), "arms[0].range overlaps arms[2]"),
        (arms_of([("a", 5, 9), ("a", 5, 9)]), "arms[1].range overlaps arms[0]"),
        (arms_of([("a", 9, 5)]), "arms[0].range is from 9 to 5"),
        (arms_of([("a", -1, 5)]), "within 0 to 100"),
        (arms_of([("a", 0, 100.5)]), "within 0 to 100"),
        (arms_of([("a", float("nan"), 5)]), "from nan"),
        (arms_of([("", 0, 5)]), "arms[0].name is empty"),
        ([{"name": "a", "range": {"from": 5}}], "arms[0].range.to is required"),
        ([{"name": "a", "weight": 0, "range": {"to": 5}}], "both a weight and a range"),
        ([{"name": "a", "weight": 1}, *arms_of([("b", 0, 5)])], "arms[1] mixes weights and ranges"),
        ([*arms_of([("b", 0, 5)]), {"name": "a", "weight": 0}], "arms[1] mixes weights and ranges"),
    ],
)
def test_bad_ranges(refusal, arms, expected):
    assert expected in refusal("Assign", session=SESSION, arms=arms)


@pytest.mark.parametrize(
    "alphabet, code_point",
    [
        ("🍎🍐❤\ufe0f", "U+FE0F at position 3"),
        ("ae\u0301", "U+0301"),
        ("x👩\u200d🚀", "U+200D"),
        ("👍🏽👎", "U+1F3FD"),
        ("🇩🇪🇫🇷", "U+1F1E9"),
        ("कि", "U+093F"),
        ("\u1112\u1161", "U+1112"),
        ("\ufeffab", "U+FEFF"),
        ("a\u3164", "U+3164"),
    ],
)
def test_an_alphabet_whose_code_points_are_not_letters_is_refused(refusal, alphabet, code_point):
    message = refusal("GetTokens", text={"alphabet": alphabet})
    assert code_point in message and "symbols" in message


def test_whole_letters_of_any_script_are_fine(ask):
    alphabet = "éßЖ한中あع🎲 \t"
    (token,) = ask("GetTokens", session=SESSION, text={"alphabet": alphabet, "length": 999}).tokens
    assert set(token) == set(alphabet)


def test_the_code_points_as_symbols_give_what_the_refused_alphabet_gave_in_1_0(ask):
    def token(**text):
        return ask("GetTokens", session=SESSION, text={"length": 50} | text).tokens[0]

    refused = "🍎🍐❤\ufe0f"
    assert token(symbols=list(refused)) == token(alphabet="0123").translate(
        str.maketrans("0123", refused)
    )


def test_a_symbol_is_one_letter_however_long(ask):
    symbols = ["a", "❤\ufe0f", "👩\u200d🚀", "w" * 64]
    fields = {"session": SESSION, "count": 9, "offset": 3}
    digits = ask("GetTokens", text={"alphabet": "0123"}, **fields).tokens
    expected = ["".join(symbols[int(digit)] for digit in token) for token in digits]
    assert ask("GetTokens", text={"symbols": symbols}, **fields).tokens == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ({"symbols": ["a"]}, "has 1 entries; it must have 2 to 65536"),
        ({"symbols": ["a", ""]}, "symbols[1] has 0 bytes"),
        ({"symbols": ["a", "b" * 65]}, "symbols[1] has 65 bytes"),
        ({"symbols": ["ab", "c", "ab"]}, 'duplicate, "ab", at position 2'),
        ({"symbols": ["\x01" * 64] * 2}, "duplicate at position 1"),
        ({"symbols": ["a", "b"], "alphabet": "ab"}, "allows no alphabet"),
    ],
)
def test_bad_symbols(refusal, text, expected):
    assert expected in refusal("GetTokens", text=text)
