"""The recipes of docs/tables.md give one table, whatever the engine and however it is divided."""

from functools import cache

import dask.dataframe as dd
import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from pyspark.sql import SparkSession

from tests.support.manual import code_blocks
from tests.support.model import rpcs

ROWS = 50_000
RECIPES = {"__name__": "__main__"}
exec("\n".join(code_blocks("docs/tables.md", "python")), RECIPES)

each_kind = pytest.mark.parametrize("kind", ["integer", "text"])


@cache
def table_of(kind):
    """Some ids repeat."""
    numbers = np.arange(ROWS) % (ROWS - 500) * 7919 - 10**6
    ids = numbers if kind == "integer" else [f"usér-{n}" if n % 3 else str(n) for n in numbers]
    return pa.table({"row": np.arange(ROWS), "id": ids})


def shuffled(kind, seed):
    return table_of(kind).take(np.random.default_rng(seed).permutation(ROWS))


@cache
def expected(kind):
    ids = table_of(kind)["id"].to_pylist()
    return RECIPES["noise"](ids).tobytes(), RECIPES["split"](ids)


def check(kind, table):
    table = table.sort_by("row")
    assert table["id"].to_pylist() == table_of(kind)["id"].to_pylist()
    assert (table["noise"].to_numpy().tobytes(), table["split"].to_pylist()) == expected(kind)


def on_spark(spark, table, partitions):
    return RECIPES["with_spark"](spark.createDataFrame(table).repartition(partitions)).toArrow()


def on_dask(table, partitions, **how):
    frame = dd.from_pandas(table.to_pandas(), npartitions=partitions)
    return pa.Table.from_pandas(RECIPES["with_dask"](frame).compute(**how))


def on_polars(table, engine="auto"):
    return RECIPES["with_polars"](pl.from_arrow(table).lazy()).collect(engine=engine).to_arrow()


def on_duckdb(table, threads=1):
    with duckdb.connect(config={"threads": threads}) as connection:
        connection.register("people", pa.Table.from_batches(table.to_batches(4999)))
        return RECIPES["with_duckdb"](connection, "people").to_arrow_table()


@pytest.fixture(scope="module", params=[1, 3], ids="{} workers".format)
def spark(request):
    builder = SparkSession.builder.master(f"local[{request.param}]")
    for name in "spark.driver.host", "spark.driver.bindAddress":
        builder = builder.config(name, "127.0.0.1")
    with builder.config("spark.ui.enabled", "false").getOrCreate() as session:
        yield session


@each_kind
def test_the_expected_table_is_the_models(kind):
    units = list(map(str, table_of(kind)["id"].to_pylist()[:200]))
    request = {"session": {"seed": "study-7", "path": ["noise"]}, "units": units}
    reals = rpcs.call("GetNumbers", request | {"normal": {"stddev": 2}})["reals"]
    noise, split = expected(kind)
    assert np.frombuffer(noise)[:200].tolist() == reals
    assert len(set(np.frombuffer(noise))) == ROWS - 500
    assert split.count("test") == pytest.approx(ROWS / 5, rel=0.05)


@each_kind
@pytest.mark.parametrize("partitions", [1, 7])
def test_spark(spark, kind, partitions):
    check(kind, on_spark(spark, shuffled(kind, partitions), partitions))


@each_kind
@pytest.mark.parametrize(
    "partitions, scheduler, workers", [(1, "sync", 1), (13, "threads", 4), (5, "processes", 2)]
)
def test_dask(kind, partitions, scheduler, workers):
    table = shuffled(kind, partitions)
    check(kind, on_dask(table, partitions, scheduler=scheduler, num_workers=workers))


@each_kind
@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
def test_polars(kind, engine):
    check(kind, on_polars(shuffled(kind, len(engine)), engine))


@each_kind
@pytest.mark.parametrize("threads", [1, 3])
def test_duckdb(kind, threads):
    check(kind, on_duckdb(shuffled(kind, threads), threads))


@pytest.mark.parametrize("ids", [[1, None, 3], ["a", None, "c"]], ids=["integer", "text"])
def test_a_null_id_is_an_error(spark, ids):
    table = pa.table({"id": ids})
    for run in on_polars, on_duckdb, lambda t: on_dask(t, 1), lambda t: on_spark(spark, t, 1):
        with pytest.raises(Exception, match=r"\[\d\] must be a str or an integer, not null"):
            run(table)


def test_an_empty_partition_is_no_error():
    frame = dd.from_pandas(table_of("text").to_pandas(), npartitions=4)
    assert len(RECIPES["with_dask"](frame[frame["row"] < 10]).compute()) == 10
