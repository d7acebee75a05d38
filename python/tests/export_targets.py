"""The programs that run an exported model. Each takes the file and the rows, and gives columns."""

import csv
import datetime
import io
import os
import re
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import onnx
import onnxruntime
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

EPOCH = datetime.datetime(1970, 1, 1)
POSTGRES_TYPES = {
    "string": "text",
    "double": "double precision",
    "int64": "bigint",
    "bool": "boolean",
    "date32[day]": "date",
    "timestamp[us]": "timestamp",
    "list<element: double>": "double precision[]",
}


def on_onnx(file: Path, rows: pa.Table) -> dict[str, np.ndarray]:
    """Feeds the columns as the manual says to."""
    onnx.checker.check_model(file, full_check=True)
    session = onnxruntime.InferenceSession(file)
    feed = {}
    for wanted in session.get_inputs():
        cells, width = rows[wanted.name].to_pylist(), wanted.shape[1]
        if wanted.type == "tensor(string)":
            column = np.array(["" if cell is None else str(cell) for cell in cells], dtype=object)
        else:
            column = np.array([as_doubles(cell, width) for cell in cells], dtype=np.float64)
        feed[wanted.name] = column.reshape(len(cells), width)
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, feed), strict=True))


def as_doubles(cell, width: int) -> list:
    if isinstance(cell, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", cell):
        cell = datetime.date.fromisoformat(cell)
    elif isinstance(cell, str):
        cell = float(cell) if re.search(r"\d", cell) else None
    if isinstance(cell, datetime.datetime):
        return [(cell - EPOCH) / datetime.timedelta(days=1)]
    if isinstance(cell, datetime.date):
        return [(cell - EPOCH.date()).days]
    return cell if isinstance(cell, list) else [cell] * width


def on_spark(spark, file: Path, parquet: Path) -> dict[str, list]:
    spark.read.parquet(str(parquet)).createOrReplaceTempView("data")
    frame = spark.sql(file.read_text("utf-8"))
    return columns(frame.columns, frame.collect())


def on_duckdb(file: Path, parquet: Path) -> dict[str, list]:
    with duckdb.connect() as database:
        database.execute("CREATE TABLE data AS FROM read_parquet(?)", [str(parquet)])
        result = database.execute(file.read_text("utf-8"))
        return columns([column[0] for column in result.description], result.fetchall())


def on_postgresql(psql: list[str], file: Path, parquet: Path) -> dict[str, list]:
    rows = pq.read_table(parquet)
    types = ", ".join(f"{quoted(f.name)} {POSTGRES_TYPES[str(f.type)]}" for f in rows.schema)
    lines = "".join(",".join(map(as_csv, row.values())) + "\n" for row in rows.to_pylist())
    load = ["-c", f"CREATE TEMPORARY TABLE data ({types})", "-c", "COPY data FROM STDIN CSV"]
    header, *body = csv.reader(io.StringIO(run([*psql, "--csv", *load, "-f", file], lines)))
    return columns(header, body)


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def as_csv(cell) -> str:
    if isinstance(cell, list):
        cell = "{" + ",".join("NULL" if item is None else repr(item) for item in cell) + "}"
    return "" if cell is None else quoted(str(cell))


def columns(names, rows) -> dict[str, list]:
    return {name: [row[i] for row in rows] for i, name in enumerate(names)}


def run(words, text: str = "", **how) -> str:
    done = subprocess.run(
        words, input=text, capture_output=True, encoding="utf-8", timeout=600, **how
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@contextmanager
def postgresql_server() -> Iterator[list[str]]:
    """A server of our own, with only a Unix socket in a private folder. Gives psql's words."""
    as_root = os.geteuid() == 0  # The server refuses that, so it then runs as nobody.
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    usable = [
        initdb.parent
        for initdb in (Path(path).resolve() for path in found if path)
        if not as_root or all(folder.stat().st_mode & stat.S_IXOTH for folder in initdb.parents)
    ]
    if not usable:
        missing = "No PostgreSQL is installed where a user other than root can run it."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    programs = usable[0]
    with tempfile.TemporaryDirectory(prefix="postgres") as folder:
        how = {"cwd": folder}
        if as_root:
            shutil.chown(folder, "nobody")
            how["user"] = "nobody"
        data = ["-D", f"{folder}/data"]
        cluster = ["-U", "test", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        run([programs / "initdb", *data, *cluster], **how)
        settings = f"-k {folder} -p 5432 -c listen_addresses= -c fsync=off"
        run([programs / "pg_ctl", *data, "-l", "log", "-o", settings, "start"], **how)
        try:
            address = f"host={folder} port=5432 user=test dbname=postgres client_encoding=UTF8"
            yield [str(programs / "psql"), "-Xq", "-v", "ON_ERROR_STOP=1", address]
        finally:
            run([programs / "pg_ctl", *data, "-m", "immediate", "stop"], **how)
