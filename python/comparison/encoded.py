"""The peers on a data set that has been encoded for them: `encoded.py NAME FOLDER ARGUMENTS`.

`prepare` writes the rows in each peer's own format, and finds the best single penalty on the
held-out rows. None of that is timed. A peer's process reads its file, fits, and stores the model.
Each imports only its own libraries, and prints its figures as JSON on the last line.
"""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np

VW = [sys.executable, "-m", "vowpalwabbit", "--quiet"]


def one_hot(train: str, test: str, label: str, exposure: str, exclude: str):
    """Numbers in standard deviations, and a feature for each value of the other columns."""
    import pandas as pd
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(None, dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    for path in train, test:
        table = pd.read_parquet(path) if path.endswith(".parquet") else pd.read_csv(path)
        labels = table.pop(label).to_numpy(float)
        weights = table.pop(exposure).to_numpy(float) if exposure else np.ones(len(labels))
        table = table.drop(columns=exclude.split())
        if isinstance(table.iat[0, 0], np.ndarray):
            table = pd.DataFrame(np.stack(table.iloc[:, 0])).rename(columns=str)
        rows = encoder.fit_transform(table) if path == train else encoder.transform(table)
        yield rows, labels / weights, weights


def prepare(folder: Path, train: str, test: str, *columns: str) -> dict[str, float]:
    """With an exposure the loss is Poisson's, of the rate with the exposure as its weight."""
    from scipy import sparse
    from sklearn.datasets import load_svmlight_files

    label, exposure, exclude, ridge = columns
    if label:
        parts = list(one_hot(train, test, label, exposure, exclude))
    else:
        read = load_svmlight_files([train, test])
        parts = [(read[i], (read[i + 1] > 0) * 1.0, np.ones(len(read[i + 1]))) for i in (0, 2)]
    for name, (rows, labels, weights) in zip(["train", "test"], parts, strict=True):
        compressed = sparse.csr_matrix(rows, dtype=float)
        compressed.sort_indices()
        if sparse.issparse(rows) and compressed.nnz < 0.5 * np.prod(rows.shape):
            sparse.save_npz(folder / f"{name}.npz", compressed, compressed=False)
        else:
            np.save(folder / f"{name}.npy", compressed.toarray())
        np.save(folder / f"{name}.labels.npy", [labels, weights])
        write_text(folder / name, compressed, labels, weights if exposure else None)
    write_binary(folder, *load(folder, "train"))

    facts = {"poisson": bool(exposure), "rows": len(parts[0][1]), "features": rows.shape[1]}
    losses = {}
    for strength in [float(ridge)] if ridge else 10 ** np.arange(-3, 4.1, 0.5):
        (folder / "facts.json").write_text(json.dumps(facts | {"ridge": strength}))
        if not ridge:
            scikit_learn(folder, tol=1e-7, max_iter=2000)  # An early stop would act as a penalty.
        losses[strength] = 0 if ridge else loss(folder, "scikit_learn")["loss"]
    facts["ridge"] = min(losses, key=losses.get)
    (folder / "facts.json").write_text(json.dumps(facts))
    return facts


def write_text(stem: Path, rows, labels, weights) -> None:
    """LIBSVM's format and Vowpal Wabbit's. A value of 1 is written as short as each allows."""
    with open(f"{stem}.libsvm", "w") as libsvm, open(f"{stem}.vw", "w") as vw:
        for i, (start, end) in enumerate(itertools.pairwise(rows.indptr)):
            pairs = zip(
                rows.indices[start:end].tolist(), rows.data[start:end].tolist(), strict=True
            )
            cells = "".join(f" {j + 1}:{value:.7g}" for j, value in pairs) + " "
            head = f"{2 * labels[i] - 1:g}" if weights is None else f"{labels[i]} {weights[i]}"
            libsvm.write(f"{head}{cells}\n")
            vw.write(f"{head} |{cells.replace(':1 ', ' ')}\n")


def write_binary(folder: Path, rows, labels, weights) -> None:
    """Compressed columns for R, and MLlib's vectors as Parquet, in a row group for each core."""
    import pyarrow as pa
    from pyarrow import parquet
    from scipy import sparse

    columns, compressed = sparse.csc_matrix(rows), sparse.csr_matrix(rows)
    with open(folder / "train.bin", "wb") as out:
        for part in [*rows.shape, columns.nnz], columns.indptr, columns.indices:
            np.asarray(part, np.int32).tofile(out)
        np.concatenate([columns.data, labels, weights]).tofile(out)
    count = len(labels)
    vectors = {
        "type": np.zeros(count, np.int8),
        "size": np.full(count, rows.shape[1], np.int32),
        "indices": pa.ListArray.from_arrays(compressed.indptr, compressed.indices),
        "values": pa.ListArray.from_arrays(compressed.indptr, compressed.data),
    }
    if not sparse.issparse(rows):
        vectors["type"] += 1
        vectors["size"] = pa.nulls(count, pa.int32())
        vectors["indices"] = pa.nulls(count, pa.list_(pa.int32()))
        vectors["values"] = pa.array(list(rows))
    features = pa.StructArray.from_arrays(vectors.values(), vectors)
    table = pa.table({"label": labels, "weight": weights, "features": features})
    parquet.write_table(table, folder / "train.parquet", row_group_size=count // 2 + 1)


def load(folder: Path, name: str):
    from scipy import sparse

    dense = folder / f"{name}.npy"
    rows = np.load(dense) if dense.exists() else sparse.load_npz(folder / f"{name}.npz")
    return rows, *np.load(folder / f"{name}.labels.npy")


def facts_of(folder: Path) -> dict[str, float]:
    return json.loads((folder / "facts.json").read_text())


def scikit_learn(folder: Path, **stop: float) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression, PoissonRegressor

    facts = facts_of(folder)
    rows, labels, weights = load(folder, "train")
    if facts["poisson"]:
        model = PoissonRegressor(alpha=facts["ridge"] / weights.sum(), **stop)
        model.fit(rows, labels, weights)
    else:
        model = LogisticRegression(C=1 / facts["ridge"], **stop).fit(rows, labels)
    np.savetxt(folder / "scikit_learn.model", np.append(model.coef_, model.intercept_))
    return {}


def mllib(folder: Path) -> dict[str, float]:
    from peers import session
    from pyspark.ml.classification import LogisticRegression
    from pyspark.ml.linalg import VectorUDT
    from pyspark.ml.regression import GeneralizedLinearRegression
    from pyspark.sql.types import StructType

    facts = facts_of(folder)
    schema = (
        StructType().add("label", "double").add("weight", "double").add("features", VectorUDT())
    )
    rows = session().getOrCreate().read.schema(schema).parquet(str(folder / "train.parquet"))
    if facts["poisson"]:
        # Its penalty is relative to the sum of the least-squares weights, the expected count.
        labels, weights = np.load(folder / "train.labels.npy")
        stage = GeneralizedLinearRegression(family="poisson", weightCol="weight")
        model = stage.setRegParam(facts["ridge"] / (labels @ weights)).fit(rows.cache())
    else:
        stage = LogisticRegression(standardization=False)
        model = stage.setRegParam(facts["ridge"] / facts["rows"]).fit(rows)
    np.savetxt(folder / "mllib.model", np.append(model.coefficients.toArray(), model.intercept))
    return {}


def vw_options(folder: Path) -> dict[str, list[str]]:
    """The best on the held-out rows of some numbers of passes and learning rates."""
    facts = facts_of(folder)
    kind = ["--loss_function", "poisson" if facts["poisson"] else "logistic"]
    bits = ["-b", str(max(18, int(facts["features"]).bit_length()))]
    many = ["--passes", "10", "-c", "-k"]  # It holds rows out, and stops when they get no better.
    losses = {}
    for passes, rate in itertools.product([[], many], ["0.02", "0.1", "0.5", "5"]):
        options = [*kind, *bits, *passes, "-l", rate]
        subprocess.run(
            [*VW, *options, "-d", folder / "train.vw", "-f", folder / "vw.model"], check=True
        )
        losses[tuple(options)] = loss(folder, "vw")["loss"]
    return {"options": list(min(losses, key=losses.get))}


def loss(folder: Path, tool: str) -> dict[str, float]:
    """The log loss or the mean deviance of a peer's stored model, on the held-out rows."""
    from scipy.special import xlogy

    rows, labels, weights = load(folder, "test")
    model = folder / f"{tool}.model"
    if tool == "vw":
        scores = folder / "vw.scores"
        subprocess.run([*VW, "-t", "-i", model, "-d", folder / "test.vw", "-p", scores], check=True)
        margins = np.loadtxt(scores)
    elif tool == "liblinear":
        # Its weights are for the class that it lists first, and end at the last feature in use.
        head, _, body = model.read_text().partition("\nw\n")
        x = np.array(body.split(), float) * (1 if "label 1 -1" in head else -1)
        margins = rows[:, : len(x) - 1] @ x[:-1] + x[-1]
    else:
        x = np.loadtxt(model)
        margins = rows @ x[:-1] + x[-1]
    if facts_of(folder)["poisson"]:
        means = np.exp(margins)
        losses = 2 * weights * (xlogy(labels, labels / means) - labels + means)
    else:
        losses = np.logaddexp(0, (1 - 2 * labels) * margins)
    return {"loss": losses.mean()}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])))
