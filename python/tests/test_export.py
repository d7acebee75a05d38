"""Exported models give predict's numbers in ONNX Runtime, Spark, DuckDB and PostgreSQL.

STILLPOINT_EXPORT_SEEDS=100:400 tries other random cases.
"""

import json
import math
import os
import random
import re
from collections.abc import Iterator
from pathlib import Path

import export_targets as targets
import numpy as np
import onnx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from export_cases import ACTIVATIONS, LOSSES, Case, random_case
from pyspark.ml.feature import VectorAssembler

pytestmark = pytest.mark.slow

USUAL_SEEDS = range(18)
OTHER_SEEDS = os.environ.get("STILLPOINT_EXPORT_SEEDS")
SEEDS = range(*map(int, OTHER_SEEDS.split(":"))) if OTHER_SEEDS else USUAL_SEEDS
TARGETS = ["onnx", "spark", "duckdb", "postgresql"]
ROW = "row #"


class Bench:
    """Runs the commands in the tests' one JVM, and their results in each program."""

    def __init__(self, spark, psql: list[str], folder: Path):
        self.spark, self.psql, self.folder = spark, psql, folder
        self.model, self.rows = folder / "run", folder / "later.parquet"

    def command(self, *words) -> tuple[int, str]:
        jvm = self.spark._jvm
        arguments = self.spark.sparkContext._gateway.new_array(jvm.String, len(words))
        for i, word in enumerate(words):
            arguments[i] = str(word)
        printed = jvm.java.io.ByteArrayOutputStream()
        stream = jvm.java.io.PrintStream(printed, True, "UTF-8")
        return jvm.dev.stillpoint.cli.Main.run(stream, stream, arguments), printed.toString("UTF-8")

    def must(self, *words) -> None:
        status, printed = self.command(*words)
        assert status == 0, (words, printed)

    def train(self, training: pa.Table | Path, *options: str) -> None:
        data = training if isinstance(training, Path) else self.folder / "training.parquet"
        if isinstance(training, pa.Table):
            pq.write_table(training, data)
        # A few steps need not converge, so the status is of no matter.
        _, printed = self.command("train", data, "--out", self.model, "--partitions=1", *options)
        assert (self.model / "model").exists(), (options, printed)

    def put(self, rows: pa.Table) -> None:
        pq.write_table(rows.append_column(ROW, pa.array(range(len(rows)))), self.rows)

    def predict(self, *options: str, data: Path | None = None) -> dict[str, list]:
        out = self.folder / "predictions"
        self.must("predict", data or self.rows, "--model", self.model, "--out", out, *options)
        return pq.read_table(sorted(out.glob("*.parquet"))).to_pydict()

    def exporting(self, target: str, *options: str) -> tuple[Path, list]:
        file = self.folder / ("model.onnx" if target == "onnx" else f"{target}.sql")
        dialect = [] if target == "onnx" else ["--dialect", target, "--keep", ROW]
        return file, ["export", "--model", self.model, "--out", file, *dialect, *options]

    def refusal(self, target: str) -> str:
        file, words = self.exporting(target)
        status, printed = self.command(*words)
        assert (status, file.exists()) == (2, False), printed
        return printed

    def run(self, target: str, *options: str) -> dict[str, list]:
        """The target's answer under predict's column names, in the order of the rows."""
        file, words = self.exporting(target, *options)
        self.must(*words)
        if target == "onnx":
            outputs = targets.on_onnx(file, pq.read_table(self.rows))
            found = {"prediction": outputs.pop("prediction")[:, 0].tolist()}
            if outputs:
                classes = metadata(file)["classes"]
                for label, column in zip(classes, outputs["probabilities"].T, strict=True):
                    found[f"probability_{label}"] = column.tolist()
            return found
        found = {
            "spark": lambda: targets.on_spark(self.spark, file, self.rows),
            "duckdb": lambda: targets.on_duckdb(file, self.rows),
            "postgresql": lambda: targets.on_postgresql(self.psql, file, self.rows),
        }[target]()
        places = np.array(found.pop(ROW), dtype=int)
        assert sorted(places) == list(range(pq.read_metadata(self.rows).num_rows))
        return {name: [cells[i] for i in np.argsort(places)] for name, cells in found.items()}


@pytest.fixture(scope="module")
def psql() -> Iterator[list[str]]:
    with targets.postgresql_server() as words:
        yield words


@pytest.fixture
def bench(classic, psql, tmp_path) -> Bench:
    return Bench(classic, psql, tmp_path)


def metadata(file: Path) -> dict[str, list[str]]:
    return {entry.key: json.loads(entry.value) for entry in onnx.load(file).metadata_props}


def is_absent(cell) -> bool:
    return cell is None or cell == "" or (isinstance(cell, float) and math.isnan(cell))


def difference(found: dict[str, list], expected: dict[str, list], doubtful=frozenset()) -> float:
    """The largest, relative to numbers above 1. Another label, or no answer, differs infinitely."""
    assert list(found) == list(expected)
    largest = 0.0
    for name, cells in expected.items():
        for row, (cell, wanted) in enumerate(zip(found[name], cells, strict=True)):
            if row in doubtful and is_absent(found["prediction"][row]):
                assert is_absent(cell)
                continue
            assert not is_absent(cell), f"Row {row} has no {name}."
            if isinstance(wanted, str):
                assert cell == wanted, f"Row {row}"
            elif float(cell) != wanted:
                error = abs(float(cell) - wanted) / max(1, abs(wanted))
                assert error <= 1e-9, f"Row {row} has the {name} {cell}, and not {wanted}."
                largest = max(largest, error)
    return largest


def beyond_onnx(case: Case) -> str | None:
    """The pattern of the refusal that the case must get."""
    if "--text" not in case.options and "--hash-bits" not in case.options:
        return None
    texts = [f.name for f in case.later.schema if f.type in (pa.string(), pa.int64())]
    return f"ONNX cannot (hash|cut the prose) .*({'|'.join(map(re.escape, texts))})"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_model(bench, seed, record_property):
    case = random_case(seed)
    print(case.options, case.scoring)
    bench.train(case.training, *case.options)
    bench.put(case.later)
    expected = bench.predict(*case.scoring)
    assert len(case.doubtful) < len(case.later) / 2
    for target in TARGETS:
        print(target)
        if target == "onnx" and (refusal := beyond_onnx(case)):
            assert re.search(refusal, bench.refusal(target))
        else:
            found = bench.run(target, *case.scoring)
            record_property(target, difference(found, expected, case.doubtful))


def test_the_usual_cases_cover_what_they_should():
    cases = [random_case(seed) for seed in USUAL_SEEDS]
    exported = {word for case in cases if not beyond_onnx(case) for word in case.options}
    assert exported >= {*ACTIVATIONS, "--log", "--bins", "--edges", "--cross", "--exclude", "--l1"}
    assert exported >= {*LOSSES, "--offset", "--exposure", "--missing-value", "--categorical"}
    assert any(case.scoring and not beyond_onnx(case) for case in cases)
    assert {word for case in cases for word in case.options} >= {"--hash-bits", "--text"}


def test_a_model_of_100000_values(bench, record_property):
    rng = random.Random(0)
    shops = [f"{'Магазин' if i % 2 else 'Shop'} {i}" for i in range(100_000)]
    sizes = [rng.gauss(0, 1) for _ in range(2 * len(shops))]
    sales = [size + rng.gauss(0, 1) for size in sizes]
    training = pa.table({"shop": shops * 2, "size": sizes, "label": sales})
    bench.train(training, "--loss=squared", "--l2=1e-5", "--steps=5")
    later = [f" {shop.upper()}" for shop in shops[::97]] + shops[-1000:] + ["Shop new", None]
    bench.put(pa.table({"shop": later, "size": [0.5] * len(later)}))
    expected = bench.predict()
    assert len(set(expected["prediction"])) > 2000
    for target in TARGETS:
        record_property(target, difference(bench.run(target), expected))


@pytest.mark.parametrize("network", [[], ["--hidden=3"]])
def test_a_model_of_libsvm_rows(bench, network):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, 5)) * (rng.random((60, 5)) < 0.7)
    data = bench.folder / "rows.libsvm"
    entries = [" ".join(f"{j + 1}:{x}" for j, x in enumerate(row) if x) for row in rows]
    data.write_text("".join(f"{i % 3} {line}\n" for i, line in enumerate(entries)))
    bench.train(data, "--steps=12", *network)
    bench.put(pa.table({"features": rows.tolist()}))
    expected = bench.predict(data=data)
    for target in TARGETS:
        difference(bench.run(target), expected)


@pytest.mark.parametrize(
    "model",
    [
        ["--loss=poisson"],
        ["--loss=logistic"],
        ["--loss=hinge"],
        ["--hidden=2", "--activation=relu"],
    ],
)
def test_a_row_that_predict_refuses_gets_no_prediction(bench, model):
    x = [i / 10 for i in range(40)]
    training = pa.table({"x": x, "z": x[::-1], "shift": x, "label": [0, 1, 1, 0] * 10})
    bench.train(training, "--steps=5", "--offset=shift", "--bins=z:3", *model)
    rows = [(1.0, 1.0, 0.0), (math.inf, 1.0, 0.0), (1.0, -math.inf, 0.0), (1.0, 1.0, None)]
    rows += [(None, 1.0, 0.0), (1.0, math.nan, 0.0)]
    bench.put(pa.table(list(zip(*rows, strict=True)), ["x", "z", "shift"]))
    for target in TARGETS:
        for name, cells in bench.run(target, "--missing=error").items():
            assert list(map(is_absent, cells)) == [False] + [True] * 5, (target, name)


def test_onnx_takes_any_number_of_rows_and_blank_ones(bench):
    towns = ["Köln", "Bonn", "7", "Köln", None]
    bench.train(pa.table({"town": towns * 8, "label": ["a", "b", "c", "b", "a"] * 8}))
    for cells in (["KÖLN"], [" "], ["7,0", "bonn"]):
        bench.put(pa.table({"town": cells}))
        difference(bench.run("onnx", "--overwrite"), bench.predict("--overwrite"))
    outputs = targets.on_onnx(bench.folder / "model.onnx", pa.table({"town": []}))
    assert [output.shape for output in outputs.values()] == [(0, 1), (0, 3)]


def test_onnx_refuses_a_column_with_an_outputs_name(bench):
    bench.train(pa.table({"prediction": [1.0, 2.0, 4.0] * 5, "label": [0, 1, 1, 0, 1] * 3}))
    assert "Column 'prediction' has the name of an output" in bench.refusal("onnx")


def test_onnx_names_the_positions_of_a_vector(bench, classic):
    rows = classic.createDataFrame([(i, i % 3, i % 2) for i in range(30)], ["a", "b ü", "label"])
    data = bench.folder / "vectors"
    vectors = VectorAssembler(inputCols=["a", "b ü"], outputCol="features").transform(rows)
    vectors.select("features", "label").write.parquet(str(data))
    bench.train(data)
    bench.put(pa.table({"features": [[i, i % 3.0] for i in range(30)]}))
    difference(bench.run("onnx"), bench.predict(data=data))
    assert metadata(bench.folder / "model.onnx")["positions:features"] == ["a", "b ü"]
