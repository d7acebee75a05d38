"""The peers on the table of ads itself, each as a process: `peers.py NAME ARGUMENTS`.

Each imports only its own libraries, and prints its figures as JSON on the last line.
"""

import json
import sys
import time

LABEL = "clicked"
NUMBERS = ["position", "seen_before", "site_visits", "price"]


def arrow(path: str) -> dict[str, float]:
    """Reads the file and encodes its text with dictionaries."""
    from pyarrow import csv

    options = csv.ConvertOptions(auto_dict_encode=True, auto_dict_max_cardinality=2**31 - 1)
    start = time.perf_counter()
    csv.read_csv(path, convert_options=options)
    return {"load": time.perf_counter() - start}


def parquet(path: str, out: str) -> dict[str, float]:
    """Copies the table as PyArrow writes it by default."""
    from pyarrow import csv, parquet

    parquet.write_table(csv.read_csv(path), out)
    return {}


def split(path: str, out: str) -> dict[str, float]:
    """Moves the last quarter of a Parquet file's rows to another."""
    from pyarrow import parquet

    table = parquet.read_table(path)
    parquet.write_table(table.slice(0, 3 * len(table) // 4), path)
    parquet.write_table(table.slice(3 * len(table) // 4), out)
    return {}


def vw(path: str, out: str) -> dict[str, float]:
    """Copies the table in Vowpal Wabbit's format. Values need no column name here."""
    with open(path) as rows, open(out, "w") as written:
        next(rows)
        for row in rows:
            label, *cells = row.split(",", 1 + len(NUMBERS))
            numbers = " ".join(f"{n[:2]}:{c}" for n, c in zip(NUMBERS, cells, strict=False) if c)
            written.write(f"{2 * int(label) - 1} |n {numbers} |c {cells[-1].replace(',', ' ')}")
    return {}


def scikit_learn(path: str, held_out: str, ridge: str) -> dict[str, float]:
    """`scoring` is the time spent on the held-out rows, which does not count."""
    import pandas as pd
    from sklearn.compose import make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    table = pd.read_csv(path, engine="pyarrow")
    labels = table.pop(LABEL)
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), NUMBERS),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    model = make_pipeline(encoder, LogisticRegression(C=1 / float(ridge))).fit(table, labels)
    start = time.perf_counter()
    held = pd.read_csv(held_out, engine="pyarrow")
    loss = log_loss(held.pop(LABEL), model.predict_proba(held))
    return {"loss": loss, "scoring": time.perf_counter() - start}


def session():
    from pyspark.sql import SparkSession

    return (
        SparkSession.builder.config("spark.driver.memory", "8g")
        .config("spark.driver.extraJavaOptions", "-XX:+UseParallelGC")
        .config("spark.sql.files.maxPartitionBytes", "1g")  # One for each core, as MLlib likes.
    )


def pyspark(tool: str, path: str, held_out: str, l2: str) -> dict[str, float]:
    """Fits MLlib's pipeline or Stillpoint's stage, and then times `transform` on cached rows."""
    from pyspark.ml import Pipeline
    from pyspark.ml.functions import vector_to_array
    from pyspark.sql import functions

    with open(path) as file:
        names = file.readline().strip().split(",")
    schema = ",".join(f"{n} {'double' if n in [LABEL, *NUMBERS] else 'string'}" for n in names)
    if tool == "mllib":
        from pyspark.ml.classification import LogisticRegression
        from pyspark.ml.feature import FeatureHasher, SQLTransformer

        spark = session().getOrCreate()
        stages = [
            FeatureHasher(inputCols=names[1:], outputCol="features", numFeatures=2**20),
            LogisticRegression(labelCol=LABEL, regParam=float(l2), standardization=False),
        ]
    else:
        import stillpoint

        spark = session().config("spark.jars", stillpoint.jar_path()).getOrCreate()
        stages = [stillpoint.StillpointClassifier(labelCol=LABEL)]
    rows = spark.read.csv(path, schema, header=True)
    if tool == "mllib":
        # The numbers are standardised in SQL. VectorAssembler would send 2^20 names with each task.
        rows = rows.cache()
        sizes = rows.select([f(n) for n in NUMBERS for f in (functions.avg, functions.std)]).first()
        scaled = [
            f"coalesce(({n} - {sizes[2 * i]}) / {sizes[2 * i + 1]}, 0) as {n}"
            for i, n in enumerate(NUMBERS)
        ]
        kept = [n for n in names if n not in NUMBERS]
        stages.insert(
            0, SQLTransformer(statement=f"select {','.join(scaled + kept)} from __THIS__")
        )
    model = Pipeline(stages=stages).fit(rows)
    start = time.perf_counter()
    if tool == "mllib":
        # It stores these coefficients as a sparse vector, which takes 0.3 ms to score a row.
        fitted = model.stages[-1]._java_obj
        dense = spark._jvm.org.apache.spark.ml.classification.LogisticRegressionModel(
            fitted.uid(), fitted.coefficients().toDense(), fitted.intercept()
        )
        model.stages[-1] = type(model.stages[-1])(dense)

    def mean_loss(frame):
        chance = vector_to_array("probability")[functions.col(LABEL).cast("int")]
        return model.transform(frame).agg(functions.avg(-functions.log(chance))).first()[0]

    loss = mean_loss(spark.read.csv(held_out, schema, header=True))
    rows.cache().count()
    warm = time.perf_counter()
    mean_loss(rows)
    end = time.perf_counter()
    return {"loss": loss, "scoring": end - start, "transform": end - warm}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
