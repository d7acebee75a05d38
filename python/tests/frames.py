"""Small seeded DataFrames, which start no Python worker."""

from pathlib import Path

import numpy as np
from pyspark.ml.functions import array_to_vector
from pyspark.sql import DataFrame, SparkSession

CHURN = str(Path(__file__).parents[2] / "examples" / "churn.csv")


def vectors(spark: SparkSession, classes: int = 2, rows: int = 120) -> DataFrame:
    """Features of unlike scales, with so many classes, or for 0 with a number as the label."""
    random = np.random.default_rng(classes)
    z = random.normal(size=(rows, 4))
    signal = z @ [1, -0.7, 0.5, 0] + random.normal(size=rows)
    labels = (
        np.clip(np.floor(0.7 * signal + classes / 2), 0, classes - 1) if classes else 5 * signal
    )
    values = ", ".join(
        f"({label}D, {weight}D, array({', '.join(f'{value}D' for value in x)}))"
        for label, weight, x in zip(
            labels, random.uniform(0.1, 3, rows), z * [1, 3, 0.4, 1] + [0, 2, 0, 0], strict=True
        )
    )
    arrays = spark.sql(f"SELECT * FROM VALUES {values} AS rows(label, weight, features)")
    return arrays.withColumn("features", array_to_vector("features"))


def churn(spark: SparkSession) -> DataFrame:
    return spark.read.csv(CHURN, header=True, inferSchema=True)


def column(rows: DataFrame, name: str) -> np.ndarray:
    return np.array([row[0] for row in rows.select(name).collect()])
