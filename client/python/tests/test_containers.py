"""Every container gives what the plain list does, or an error that shows a safe way out."""

import array
from collections import deque
from collections.abc import MappingView, Sequence
from decimal import Decimal

import numpy as np
import pytest
import randen

pd = pytest.importorskip("pandas")
pa = pytest.importorskip("pyarrow")
pl = pytest.importorskip("polars")

NAMES = ["ann", "bo", "cy", "di", "ed"]
WEIGHTS = [3, 0, 1, 0, 2]
ARMS = {"old": 60, "new": 40}


def containers(values):
    return [
        tuple(values),
        deque(values),
        dict(enumerate(values)).values(),
        np.array(values),
        np.array(values, object),
        np.ma.array(values, mask=False),
        pd.Series(values, index=[4, 2, 0, 1, 3]),
        pd.Series(values, index=["x"] * 5),
        pd.Series(values).convert_dtypes().array,
        pd.Series(values, dtype="category"),
        pd.Index(values),
        pa.array(values),
        pa.chunked_array([values[:2], values[2:]]),
        pl.Series(values),
    ]


def plain(values):
    return values.to_pylist() if hasattr(values, "to_pylist") else list(values)


@pytest.mark.parametrize("items", [*containers(NAMES), dict.fromkeys(NAMES).keys()], ids=type)
def test_items(session, items):
    for call in (
        lambda items: session.shuffled(items),
        lambda items: session.sample(items, 9, replace=True),
        lambda items: session.at(1).sample(items, 0),
    ):
        result = call(items)
        assert plain(result) == call(NAMES)
        assert type(result) is (list if isinstance(items, Sequence | MappingView) else type(items))
        assert getattr(result, "dtype", None) == getattr(items, "dtype", None)
    weighted = session.at(2)
    assert weighted.choice(items, weights=WEIGHTS) == weighted.choice(NAMES, weights=WEIGHTS)
    assert plain(session.assign(items, ARMS)) == session.assign(NAMES, ARMS)


@pytest.mark.parametrize("numbers", [*containers(WEIGHTS), array.array("b", WEIGHTS)], ids=type)
def test_numbers(session, numbers):
    assert session.sample(NAMES, 3, weights=numbers) == session.sample(NAMES, 3, weights=WEIGHTS)
    assert session.normal(mean=numbers).tolist() == session.normal(mean=WEIGHTS).tolist()
    assert session.binomial(n=numbers, p=1).tolist() == WEIGHTS
    assert plain(session.assign(numbers, ARMS)) == session.assign(map(str, WEIGHTS), ARMS)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f4", "u8", "f8", ">f8", "c8", "c16", "M8[s]"])
@pytest.mark.parametrize("step", [1, 2])
def test_an_array_keeps_its_type(session, dtype, step):
    items = (np.arange(50_000 * step) % 101).astype(dtype)[::step]
    result = session.shuffled(items)
    assert result.dtype == items.dtype and result.flags.writeable
    assert np.array_equal(result, items[session.shuffle_indices(50_000)])


@pytest.mark.parametrize("kind", [np.array, lambda values: pd.Series(values, range(99, -1, -1))])
def test_a_permutation_test_selects_another_half(session, kind):
    y, arm = kind(range(100)), kind([0] * 50 + [1] * 50)
    expected = [i for i, one in enumerate(session.shuffled(list(arm))) if one]
    assert list(y[session.shuffled(arm) == 1]) == expected != list(y[arm == 1])
    in_new = [i for i, name in enumerate(session.assign(range(100), ARMS)) if name == "new"]
    assert list(y[session.assign(y, ARMS) == "new"]) == in_new


def test_a_shuffled_column_stays_shuffled_in_its_frame(session):
    frame = pd.DataFrame({"user": NAMES}, index=[9, 0, 3, 4, 1])
    sampled = session.sample(frame.user, 2)
    assert frame.user[sampled.index].tolist() == sampled.tolist()
    frame["other"] = session.shuffled(frame.user)
    frame["arm"] = session.assign(frame.user, {"a": (0, 50)})
    assert frame.other.tolist() == session.shuffled(NAMES) != NAMES
    assert frame.arm.tolist() == session.assign(NAMES, {"a": (0, 50)})


@pytest.mark.parametrize("make", [pa.table, pa.RecordBatch.from_pydict, pl.DataFrame])
def test_arrow_and_polars_frames(client, session, make):
    frame = make({"user": NAMES, "w": WEIGHTS})
    with client.batch() as batch:
        shuffled = batch.of(session).shuffled(frame)
    assert type(shuffled.result()) is type(frame)
    assert plain(shuffled.result()["user"]) == session.shuffled(NAMES)
    sampled = session.sample(frame, 2, weights=frame["w"])
    assert plain(sampled["user"]) == session.sample(NAMES, 2, weights=WEIGHTS)
    assert session.choice(frame, weights=WEIGHTS)["user"] == plain(sampled["user"])[0]
    assert plain(session.at(1).shuffled(frame[:0])["user"]) == []
    assert type(session.assign(frame["user"], ARMS)) in (pa.StringArray, pl.Series)
    with pytest.raises(TypeError, match="units is a table"):
        session.assign(frame, ARMS)


@pytest.mark.parametrize("make", [pa.array, pl.Series])
def test_a_null_is_an_item_but_no_id_or_number(session, make):
    column, gap = make([1, None, 3]), {"a": (0, 50)}
    assert plain(session.shuffled(column)) == session.shuffled([1, None, 3])
    assert plain(session.assign(make(NAMES), gap)) == session.assign(NAMES, gap)
    with pytest.raises(TypeError, match=r"units\[1\] .* not null"):
        session.assign(column, ARMS)
    with pytest.raises(TypeError, match="n must hold only"):
        session.binomial(n=column, p=0.5)
    with pytest.raises(ValueError, match=r"weights\[1\]"):
        session.choice("abc", weights=column)


@pytest.mark.parametrize(
    "rows",
    [np.arange(16).reshape(8, 2), np.array([(i, -i) for i in range(8)], "i4, f8")],
    ids=["2-D", "structured"],
)
def test_results_never_alias_an_array(session, rows):
    rows, expected = rows.copy(), session.shuffled(rows.tolist())
    chosen = session.choice(rows)
    before = chosen.tolist()
    rows[:] = session.shuffled(rows)
    assert rows.tolist() == expected
    rows[:] = 99
    assert chosen.tolist() == before


def test_a_data_frame_gives_rows(session):
    frame = pd.DataFrame({"user": NAMES, "w": WEIGHTS}, index=[9, 0, 3, 3, 1])
    sampled = session.sample(frame, 2, weights=frame.w)
    assert sampled.user.tolist() == session.sample(NAMES, 2, weights=WEIGHTS)
    assert session.shuffled(frame).index.tolist() == list(session.shuffled(frame.index))
    assert session.at(1).choice(frame).user == session.at(1).choice(NAMES)
    assert session.choice(frame.user, weights=frame.w) == session.choice(NAMES, weights=WEIGHTS)
    assert not np.shares_memory(sampled.w.to_numpy(), frame.w.to_numpy())


def test_a_batch_reads_containers_when_it_is_called(client, session):
    frame, rows, numbers = pd.DataFrame({"user": NAMES}), np.eye(5), np.array(WEIGHTS, float)
    with client.batch() as batch:
        draws = batch.of(session.cursor())
        results = draws.shuffled(frame), draws.choice(rows, weights=numbers)
        normals = draws.normal(mean=numbers, stddev=0)
        frame.iloc[:, 0], rows[:], numbers[:] = "x", 0, 1
    assert results[0].result().user.tolist() == session.shuffled(NAMES)
    assert results[1].result().argmax() == session.at(1).choice(range(5), weights=WEIGHTS)
    assert normals.result().tolist() == WEIGHTS


def test_labels_that_agree_or_only_number_the_rows(session):
    expected = session.sample(NAMES, 3, weights=WEIGHTS)
    assert session.sample(NAMES, 3, weights=pd.Series(WEIGHTS, NAMES)) == expected
    ids, rows = [3, 1, 4, 0, 2], [[name] for name in NAMES]
    assert session.choice(ids, weights=pd.Series(WEIGHTS)) == ids[NAMES.index(expected[0])]
    assert session.choice(rows, weights=pd.Series(WEIGHTS, NAMES)) == [expected[0]]


def test_arms(session):
    expected = session.assign(range(50), ARMS)
    for arms in (pd.Series(ARMS), {"old": np.float32(60), "new": Decimal(40)}):
        assert session.assign(range(50), arms) == expected
    assert session.arm(np.int64(7), pd.Series(ARMS)) == expected[7]
    by_text = session.assign(range(50), {"1": 1, "2": 1})
    assert session.assign(range(50), {1: 1, 2: 1}) == list(map(int, by_text))
    ranges = {"a": (0, 30), "b": (30, 60)}
    assert session.assign(range(50), pd.Series(ranges)) == session.assign(range(50), ranges)


MASKED = np.ma.array([1, 1, 98], mask=[0, 0, 1])
FRAME = pd.DataFrame({"user": NAMES, "w": WEIGHTS})
BY_NAME = pd.Series(WEIGHTS, NAMES)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.choice(["a", "b", "banned"], weights=MASKED), "weights has a mask"),
        (lambda s: s.choice(MASKED), "items has a mask"),
        (lambda s: s.choice(np.ma.array(np.zeros(1, "i4, i4"), mask=[(0, 1)])), "has a mask"),
        (lambda s: s.assign(MASKED, ARMS), "units has a mask"),
        (lambda s: s.normal(mean=MASKED), "mean has a mask"),
        (lambda s: s.choice(FRAME.user, weights=FRAME.w[::-1]), r"weights.loc\[items.index\]"),
        (lambda s: s.normal(mean=FRAME.w, stddev=FRAME.w[::-1]), "stddev has the index of mean"),
        (lambda s: s.choice(NAMES, weights=BY_NAME[::-1]), r"weights.loc\[items\]"),
        (lambda s: s.choice(FRAME.user, weights=BY_NAME[::-1]), "the items as its index"),
        (lambda s: s.normal(mean=BY_NAME.to_frame().T, stddev=BY_NAME[::-1]), "columns of mean"),
        (lambda s: s.choice(NAMES, weights=FRAME[["w"]]), r"weights has the shape \(5, 1\)"),
        (lambda s: s.choice("ab", weights=[1, None]), r"weights\[1\]"),
    ],
)
def test_bad_values(session, call, message):
    with pytest.raises(randen.InvalidArgumentError, match=message):
        call(session)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.shuffled({1, 2}), r"items .* not set.*sorted\(items\)"),
        (lambda s: s.choice({0: "a"}), r"not dict; pass list\(items.values\(\)\)"),
        (lambda s: s.choice(iter("ab")), r"pass list\(items\)$"),
        (lambda s: s.choice(np.array(5)), "items must be a sequence"),
        (lambda s: s.choice("ab", weights={"a": 1, "b": 2}), r"list\(weights.values\(\)\)"),
        (lambda s: s.choice("ab", weights=(w for w in (1, 2))), r"list\(weights\)"),
        (lambda s: s.choice("ab", weights={1, 2}), "weights .* from run to run$"),
        (lambda s: s.choice("ab", weights=[1, 2j]), "weights must hold only real numbers"),
        (lambda s: s.choice("ab", weights=[1, pd.NA]), "weights must hold only real numbers"),
        (lambda s: s.assign(FRAME[["user"]], ARMS), "units is a table; pass one column"),
        (lambda s: s.assign(np.array([["a"], ["b"]]), ARMS), "pass one column"),
        (lambda s: s.assign(b"ann", ARMS), "units must be several"),
        (lambda s: s.assign(pd.Series([1001, None]), ARMS), r"units\[1\] .* not null"),
        (lambda s: s.assign(pd.Series([1001.0]), ARMS), r"units\[0\] .* not float"),
        (lambda s: s.assign(pd.Series(["ann", None]), ARMS), r"units\[1\] must be"),
        (lambda s: s.assign(np.array([1], "datetime64[ns]"), ARMS), "not datetime64"),
        (lambda s: s.assign(np.array([1], "timedelta64[ns]"), ARMS), "not timedelta64"),
        (lambda s: s.assign([1, True], ARMS), "not bool"),
        (lambda s: s.assign({"user": NAMES}, ARMS), r"not dict; .* list\(units\) for its keys"),
        (lambda s: s.arm(None, ARMS), "^unit must .* not NoneType"),
        (lambda s: s.arm("ann", ["old", "new"]), "arms must map names"),
        (lambda s: s.arm("ann", FRAME), "arms must map names"),
        (lambda s: s.arm("ann", {"old": "60"}), r"arms\['old'\] must be a weight"),
        (lambda s: s.arm("ann", {"old": (0, 5, 10)}), r"arms\['old'\] must be a weight"),
    ],
)
def test_bad_types(session, call, message):
    with pytest.raises(TypeError, match=message):
        call(session)
