"""Times fit and transform beside pyspark.ml's, on one cached DataFrame."""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

from pyspark.ml.classification import LogisticRegression
from pyspark.sql import DataFrame, SparkSession

import stillpoint

GAP = 1e-6
FIT_TARGET = 5
TRANSFORM_TARGET = 1


def seconds(work: Callable[[], object]) -> float:
    """The median of five runs, or of fewer where they take over 20 s together."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 20:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cached(spark: SparkSession, path: str, dense: bool) -> DataFrame:
    """In one partition for each core, which is how MLlib runs fastest."""
    kind = "parquet" if path.endswith(".parquet") else "libsvm"
    rows = spark.read.option("vectorType", "dense" if dense else "sparse").load(path, kind)
    rows = rows.coalesce(spark.sparkContext.defaultParallelism).cache()
    rows.count()
    return rows


def iterations_to(target: float, rows: DataFrame, settings: dict[str, Any]) -> int:
    """MLlib cannot stop at a gap, so it is told how many iterations reach it."""
    history = (
        LogisticRegression(tol=1e-9, maxIter=1000, **settings).fit(rows).summary.objectiveHistory
    )
    return next(i for i, objective in enumerate(history) if objective <= target)


def report(what: str, ours: float, theirs: float, target: float) -> None:
    print(f"{what}: {ours:.2f} s, MLlib {theirs:.2f} s, {theirs / ours:.1f}x (target {target}x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a LIBSVM file, or Parquet with label and features")
    parser.add_argument("--l2", type=float, required=True)
    parser.add_argument("--dense", action="store_true", help="read LIBSVM as dense vectors")
    parser.add_argument("--iterations", type=int, help="MLlib's, as an earlier run printed them")
    given = parser.parse_args()

    builder = SparkSession.builder.config("spark.jars", stillpoint.jar_path())
    rows = cached(
        builder.config("spark.driver.memory", "8g").getOrCreate(), given.data, given.dense
    )
    settings: dict[str, Any] = {
        "regParam": given.l2,
        "fitIntercept": False,
        "standardization": False,
    }
    model = stillpoint.StillpointClassifier(tol=1e-10, **settings).fit(rows)
    target = model.summary.result["objective"] * (1 + GAP)
    iterations = given.iterations or iterations_to(target, rows, settings)
    print(f"MLlib takes {iterations} iterations.")
    LogisticRegression(maxIter=2, **settings).fit(rows)  # Now both are warm.

    def fit(stage: Any) -> None:
        history = stage.fit(rows).summary.objectiveHistory
        within = sum(objective <= target for objective in history)
        print(f"  {type(stage).__name__}: {within} of {len(history)} iterates are within the gap")

    ours = stillpoint.StillpointClassifier(tol=GAP, **settings)
    theirs = LogisticRegression(tol=1e-9, maxIter=iterations, **settings)
    report("fit", seconds(lambda: fit(ours)), seconds(lambda: fit(theirs)), FIT_TARGET)

    def transform(fitted: Any) -> float:
        scored = fitted.transform(rows).select("rawPrediction", "probability", "prediction")
        return seconds(scored.write.format("noop").mode("overwrite").save)

    twin = model.toLogisticRegressionModel()
    report("transform", transform(model), transform(twin), TRANSFORM_TARGET)


if __name__ == "__main__":
    main()
