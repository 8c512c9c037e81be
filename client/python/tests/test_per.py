"""A value for each id, and columns of ids."""

import asyncio
import tracemalloc

import numpy as np
import pytest
import randen

pd, pa, pl = map(pytest.importorskip, ["pandas", "pyarrow", "polars"])

ARMS = {"a": 1, "b": 1, "c": 2}
NUMBERS = [0, 7, -7, 10, 99_999_999, 10**8, 10**16, 2**63 - 1, -(2**63)]
SMALL = [5, 0, 127, 31, 5]
TEXTS = ["ann", "7", "007", "é", "€🎲", "a\0b", "x" * 200, "ann"]

COLUMNS = {
    "int64": (NUMBERS, np.array),
    "big-endian": (NUMBERS, lambda ids: np.array(ids, ">i8")),
    "strided": (NUMBERS, lambda ids: np.repeat(ids, 2)[::2]),
    "int8": (SMALL, lambda ids: np.array(ids, np.int8)),
    "uint64": ([3, 2**63, 2**64 - 1], lambda ids: np.array(ids, np.uint64)),
    "unicode": (TEXTS, np.array),
    "ASCII": (TEXTS[:3], np.array),
    "objects": (TEXTS, lambda ids: np.array(ids, object)),
    "pandas integers": (NUMBERS, pd.Series),
    "pandas nullable": (NUMBERS, lambda ids: pd.Series(ids, dtype="Int64")),
    "pandas on Arrow": (NUMBERS, lambda ids: pd.Series(ids, dtype="int64[pyarrow]")),
    "pandas text": (TEXTS, lambda ids: pd.Series(ids, dtype="string[pyarrow]")),
    "pandas index": (TEXTS, pd.Index),
    "pandas categories": (TEXTS, lambda ids: pd.Series(ids, dtype="category")),
    "Arrow integers": (SMALL, lambda ids: pa.array(ids, pa.uint16())),
    "Arrow slice": (TEXTS, lambda ids: pa.array([None, *ids, ""])[1:-1]),
    "Arrow chunks": (TEXTS, lambda ids: pa.chunked_array([ids[:3], [], ids[3:]])),
    "Arrow dictionary": (TEXTS, lambda ids: pa.array(ids).dictionary_encode()),
    "Polars integers": (NUMBERS, pl.Series),
    "Polars text": (TEXTS, pl.Series),
    "Polars categories": (TEXTS, lambda ids: pl.Series(ids, dtype=pl.Categorical)),
}
if hasattr(np.dtypes, "StringDType"):
    COLUMNS["NumPy strings"] = TEXTS, lambda ids: np.array(ids, "T")


def plain(column):
    return column.to_pylist() if hasattr(column, "to_pylist") else list(column)


@pytest.mark.parametrize("ids, make", COLUMNS.values(), ids=COLUMNS)
def test_every_column_gives_what_its_texts_do(session, ids, make):
    texts, column = list(map(str, ids)), make(ids)
    assert session.per(column).normal().tolist() == session.per(texts).normal().tolist()
    assert plain(session.assign(column, ARMS)) == session.assign(texts, ARMS)
    assert session.per(column[:0]).dirichlet(alpha=[1, 2]).shape == (0, 2)


@pytest.mark.parametrize("make", [np.array, pa.array, pl.Series, pd.Series])
@pytest.mark.parametrize("prefix", [0, "u"], ids=["integers", "text"])
def test_a_column_makes_no_object_for_each_row(session, make, prefix):
    column = make([f"u{i}" if prefix else i + 1000 for i in range(20_000)])
    session.per(column[:1])
    tracemalloc.start()
    try:
        per = session.per(column)
        objects = len(tracemalloc.take_snapshot().traces)
    finally:
        tracemalloc.stop()
    assert objects < 1000 and len(per.uniform()) == 20_000


@pytest.mark.parametrize("make", [list, pa.array, pl.Series, pd.Series])
def test_a_null_or_an_empty_id_names_its_row(session, make):
    for ids in [1, 2, None], ["a", "b", None]:
        with pytest.raises(TypeError, match=r"ids\[2\] must be a str or an integer"):
            session.per(make(ids))
    with pytest.raises(ValueError, match=r"ids\[1\] is empty"):
        session.per(make(["a", ""]))
    with pytest.raises(TypeError, match=r"ids\[0\] .* not float"):
        session.per(make([1.0]))


@pytest.mark.parametrize("text", [False, True])
def test_many_rows_give_the_same_in_any_order(session, text):
    numbers = np.arange(150_000)
    ids = np.char.add("a long and tiresome prefix ", numbers.astype(str)) if text else numbers
    whole = session.per(ids).binomial(n=numbers, p=0.5)
    some = np.random.default_rng(1).permutation(len(ids))[:70_000]
    assert np.array_equal(session.per(ids[some]).binomial(n=some, p=0.5), whole[some])
    assert np.array_equal(session.assign(ids[some], ARMS), session.assign(ids, ARMS)[some])


def test_types_and_shapes(session):
    per = session.per([1, 2, 3])
    assert per.bernoulli(p=[0, 1, 1]).tolist() == [False, True, True]
    assert per.integers(max=9, dtype=np.uint8).dtype == np.uint8
    assert per.normal(dtype=np.float32).dtype == np.float32
    assert per.multinomial(n=[1, 2, 3], p=[0.5, 0.5]).sum(axis=1).tolist() == [1, 2, 3]
    assert session.per([1]).uniform().shape == (1,)


def test_batches_and_coroutines_read_the_ids_at_the_call(client, session, awaited):
    ids = np.arange(4)
    expected = session.per(ids).normal().tolist()
    later = awaited.session(session.token).per(ids).normal()
    with client.batch() as batch:
        parts = [batch.of(session).per(part).normal() for part in (ids[:1], ids[1:], ids[:0])]
        ids[:] = 9
    assert [x for part in parts for x in part.result()] == expected
    assert asyncio.run(later).tolist() == expected


def test_other_parameters_for_the_same_ids_are_refused(session):
    ids = np.arange(100)
    first = session.per(ids).normal(stddev=2)
    assert np.array_equal(session.per(list(ids)).normal(stddev=2), first)
    for other in {"stddev": 3}, {"stddev": 2, "mean": ids}:
        with pytest.raises(randen.InvalidArgumentError, match="share their random bits"):
            session.per(ids).normal(**other)
    # Other ids, other distributions and the session's own sequence share nothing with it.
    session.per(ids + 100).normal(stddev=3)
    session.per(ids).uniform()
    session.normal(100)
    assert np.array_equal(2 * session.at(0).per(ids).normal(), first)


def test_mistakes(session):
    with pytest.raises(TypeError, match="no count or offset"):
        session.per([1, 2]).normal(2)
    with pytest.raises(ValueError, match="draw 0"):
        session.at(1).per([1])
    with pytest.raises(ValueError, match=r"mean \(3,\)"):
        session.per([1, 2]).normal(mean=[1, 2, 3])
    with pytest.raises(ValueError, match=r"stddev\[1\]"):
        session.per([1, 2]).normal(stddev=pa.array([1, None]))
    frame = pd.DataFrame({"id": [1, 2], "mean": [1.0, 2.0]})
    with pytest.raises(ValueError, match="in another order"):
        session.per(frame["id"]).normal(mean=frame["mean"][::-1])
    with pytest.raises(TypeError, match="several"):
        session.per("ann")
