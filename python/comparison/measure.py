"""Measures every comparison of docs/performance.md, and writes its tables and the README's."""

import argparse
import gzip
import json
import os
import random
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import tables
from processes import Figures, answer, call, verdict

FOLDER = Path("target/benchmark")
RUN = FOLDER / "run"
HERE = Path(__file__).parent
LAUNCHER = "submit-scripts/stillpoint"
BENCHMARK = "submit-scripts/benchmark"
CLUSTER = "local-cluster[2,1,4096]"
ROWS = {"2M": 2_000_000, "10M": 10_000_000, "held-out": 300_000}
RIDGE = 15  # On ads, the best single penalty times the rows. The peers are told it.
ADAGRAD = ["--method", "adagrad", "--epochs", "1", "--sampling", "reshuffle"]


class Data(NamedTuple):
    """A data set. It is made by make_shapes.py unless it has a file; without `test` it is split."""

    label: str = ""
    file: str = ""
    test: str = ""
    exposure: str = ""
    exclude: str = ""


SETS = {
    "hier": Data("label"),
    "shop": Data("label"),
    "balances": Data("label", exclude="spend"),
    "embed": Data("label"),
    "claims": Data("count", exposure="years", exclude="cost"),
    "a9a": Data(file="a9a.gz", test="a9a.t.gz"),
    "news20-binary": Data(file="news20-binary.gz"),
    "movielens": Data("liked", "movielens.csv.gz", "movielens.t.csv.gz"),
    "motor": Data("nclaims", "motor.csv.gz", exposure="expo", exclude="amount"),
}


class Comparison:
    """Each public method is a part."""

    def __init__(self, peers: Path, data: Path, runs: int) -> None:
        self.peers = peers / "bin"
        self.python = self.peers / "python"
        self.data = data
        self.figures = Figures(runs)

    def _ads(self, size: str, ending: str = "csv") -> Path:
        path = FOLDER / f"ads-{'held-out' if size == 'held-out' else ROWS[size]}.{ending}"
        if not path.exists() and ending == "csv":
            generator = "src/test/java/dev/stillpoint/bench/AdsTable.java"
            call("java", generator, ROWS[size], path, 2 if size == "held-out" else 1)
        elif not path.exists():
            call(self.python, HERE / "peers.py", ending, self._ads(size), path)
        return path

    def _train(self, title: str, test: Path, *command: object, **variables: str) -> None:
        def summary() -> dict[str, float]:
            run = json.loads((RUN / "summary.json").read_text())
            return {"load": run["seconds"]["load"], "passes": run["passes"]}

        def loss() -> dict[str, float]:
            shutil.rmtree(FOLDER / title, ignore_errors=True)
            model = (RUN / "model").rename(FOLDER / title)
            found = json.loads(call(LAUNCHER, "evaluate", test, "--model", model, "--json"))
            return {"loss": found.get("logLoss") or found["deviance"]}

        words = [*command, "--out", RUN, "--overwrite"]
        self.figures.time(title, *words, each=summary, once=loss, **variables)

    def _ours(self, size: str, way: str = "", *options: str, **variables: str) -> str:
        path = self._ads(size, "parquet" if way == "Parquet" else "csv")
        start = submit() if way == "spark-submit" else [LAUNCHER]
        title = f"ads {size}, Stillpoint {way}".strip()
        words = [*start, "train", path, "--label", "clicked", *options]
        self._train(title, self._ads("held-out"), *words, **variables)
        return title

    def _vw(self, size: str, way: str = "", *options: object) -> str:
        words = [self.python, "-m", "vowpalwabbit", "--loss_function", "logistic"]
        model = FOLDER / f"model-{size}.vw"

        def loss() -> dict[str, float]:
            said = call(*words, "-t", "-i", model, "-d", self._ads("held-out", "vw"))
            return {"loss": float(said.split("average loss = ")[1].split()[0])}

        title = f"ads {size}, Vowpal Wabbit {way}".strip()
        run = [*words, "--quiet", "-d", self._ads(size, "vw")]
        if way:
            self._vw(size)
            self.figures.time(title, *run, "-i", model, *options)
        else:
            self.figures.time(title, *run, "-b", 22, "-f", model, once=loss)
        return title

    def _pyspark(self, tool: str, title: str) -> str:
        words = ["pyspark", tool, self._ads("2M"), self._ads("held-out"), RIDGE / ROWS["2M"]]
        self.figures.time(f"ads 2M, {title}", sys.executable, HERE / "peers.py", *words)
        return f"ads 2M, {title}"

    def _ratio(self, first: str, second: str, figure: str = "seconds") -> float:
        return self.figures(first, figure) / self.figures(second, figure)

    def load(self) -> None:
        for size in "2M", "10M":
            arrow = f"ads {size}, PyArrow"
            self.figures.time(arrow, self.python, HERE / "peers.py", "arrow", self._ads(size))
            verdict("loading against PyArrow", self._ratio(self._ours(size), arrow, "load"), most=3)
        ratio = self._ratio(self._ours("2M", "Parquet"), self._ours("2M"), "load")
        verdict("loading Parquet against CSV", ratio, most=1)

    def train(self) -> None:
        ours, scikit = self._ours("2M"), "ads 2M, scikit-learn"
        verdict("faster than MLlib", self._ratio(self._pyspark("mllib", "MLlib"), ours), least=6)
        words = ["scikit_learn", self._ads("2M"), self._ads("held-out"), RIDGE]
        self.figures.time(scikit, self.python, HERE / "peers.py", *words)
        verdict("faster than scikit-learn", self._ratio(scikit, ours), least=2.5)
        self._vw("2M")
        verdict("faster than VW", self._ratio(self._vw("10M"), self._ours("10M")), least=1)
        adagrad = self._ours("10M", "adagrad", *ADAGRAD)
        verdict("adagrad's reads", self.figures(adagrad, "passes"), most=4)
        verdict("adagrad faster than VW", self._ratio(self._vw("10M"), adagrad), least=2)

    def score(self) -> None:
        words = [self._ads("10M"), "--model", FOLDER / self._ours("10M")]
        out = FOLDER / "predictions.csv"
        for way, ours, theirs in [
            ("predict", ["--out", out, "--overwrite"], ["--link", "logistic", "-p", out]),
            ("evaluate", [], []),
        ]:
            title = f"ads 10M, Stillpoint {way}"
            self.figures.time(title, LAUNCHER, way, *words, *ours)
            peer = self._vw("10M", way, "-t", *theirs)
            verdict(f"{way} faster than VW", self._ratio(peer, title), least=2)

    def fronts(self) -> None:
        submitted = self._ours("2M", "spark-submit")
        executors = self._ours(
            "2M", "executors", "--master", CLUSTER, "--conf", "spark.executor.memory=4g"
        )
        ours, peer = (
            self._pyspark("stillpoint", "Stillpoint PySpark"),
            self._pyspark("mllib", "MLlib"),
        )
        for front in submitted, executors, ours:
            verdict(f"{front} faster than MLlib", self._ratio(peer, front), least=6)
        verdict("transform faster than MLlib", self._ratio(peer, ours, "transform"), least=2)
        tight = self._ours("2M", "1 GB", STILLPOINT_MEMORY="1g")
        verdict("time in 1 GB", self._ratio(tight, self._ours("2M")), most=1.3)

    def lasso(self) -> None:
        said = call(BENCHMARK, "liblinear", "clicks:500000", "--objective", "logistic,l1=2e-5")
        self._read(said, "lasso", "seconds", "Stillpoint", "LIBLINEAR")

    def _files(self, name: str) -> tuple[Path, Path]:
        """The training and held-out rows, uncompressed. A split holds a random quarter out."""
        data, folder = SETS[name], FOLDER / name
        ending = "parquet" if name == "embed" else "csv" if data.label else "libsvm"
        train, test = folder / f"rows.{ending}", folder / f"held-out.{ending}"
        if test.exists():
            return train, test
        folder.mkdir(exist_ok=True)
        if data.file:
            train.write_bytes(gzip.decompress((self.data / data.file).read_bytes()))
        else:
            call(self.python, HERE.parent / "make_shapes.py", name, train)
        if data.test:
            test.write_bytes(gzip.decompress((self.data / data.test).read_bytes()))
        elif ending == "parquet":
            call(self.python, HERE / "peers.py", "split", train, test)
        else:
            lines = train.read_text().splitlines(keepends=True)
            header = [lines.pop(0)] if data.label else []
            random.Random(1).shuffle(lines)
            train.write_text("".join(header + lines[len(lines) // 4 :]))
            test.write_text("".join(header + lines[: len(lines) // 4]))
        return train, test

    def _encoded(self, name: str, data: Data, train: Path, test: Path, *tools: str) -> None:
        folder, script = FOLDER / name.replace(" ", "-"), HERE / "encoded.py"
        folder.mkdir(exist_ok=True)
        if not (folder / "prepared.json").exists():
            columns = [data.label, data.exposure, data.exclude, RIDGE if tools else ""]
            facts = answer(self.python, script, "prepare", folder, train, test, *columns)
            facts |= {} if tools else answer(self.python, script, "vw_options", folder)
            (folder / "prepared.json").write_text(json.dumps(facts))
        facts = json.loads((folder / "prepared.json").read_text())
        self.figures.put(name, facts)
        family, ridge = "poisson" if data.exposure else "binomial", facts["ridge"]
        vw = [self.python, "-m", "vowpalwabbit", "--quiet", *facts.get("options", [])]
        liblinear = ["liblinear-train", "-q", "-s", 0, "-B", 1, "-c", 1 / ridge]
        for title, tool, command in [
            ("MLlib", "mllib", [sys.executable, script, "mllib", folder]),
            ("scikit-learn", "scikit_learn", [self.python, script, "scikit_learn", folder]),
            ("Vowpal Wabbit", "vw", [*vw, "-d", folder / "train.vw", "-f", folder / "vw.model"]),
            (
                "LIBLINEAR",
                "liblinear",
                [*liblinear, folder / "train.libsvm", folder / "liblinear.model"],
            ),
            (
                "glmnet",
                "glmnet",
                [self.peers / "Rscript", HERE / "glmnet.R", folder, family, ridge],
            ),
        ]:
            if (title in tools or not tools) and not (data.exposure and tool == "liblinear"):
                self.figures.time(
                    f"{name}, {title}",
                    *command,
                    once=lambda tool=tool: answer(self.python, script, "loss", folder, tool),
                )

    def sets(self) -> None:
        for name, data in SETS.items():
            train, test = self._files(name)
            options = ["--label", data.label] if data.label else []
            options += ["--loss", "poisson", "--exposure", data.exposure] if data.exposure else []
            options += ["--exclude", data.exclude] if data.exclude else []
            self._train(f"{name}, Stillpoint", test, LAUNCHER, "train", train, *options)
            self._encoded(name, data, train, test)

    def encoded(self) -> None:
        """The peers that read no table, on ads."""
        ads = self._ads("2M"), self._ads("held-out")
        self._encoded("ads 2M", Data("clicked"), *ads, "LIBLINEAR", "glmnet")

    def _read(self, said: str, title: str, figure: str, *tools: str) -> None:
        """Takes each tool's time from the lines of a benchmark, which is a median already."""
        for tool in tools:
            number = re.findall(rf"^ *{tool}\b.*? ([\d.]+) m?s\b", said, re.MULTILINE)[-1]
            self.figures.put(f"{title}, {tool}", {figure: [float(number)]})

    def steps(self, kind: str = "steps") -> None:
        for place, master in ("local", "local[2]"), ("executors", CLUSTER):
            said = call(BENCHMARK, kind, self._files("a9a")[0], "--master", master)
            self._read(said, f"{kind} {place}", "ms", "Stillpoint", "MLlib")

    def gradients(self) -> None:
        self.steps("gradients")

    def rounds(self) -> None:
        """What the cost model takes its constants from, and what it is checked against."""
        clicks = ["pass", f"clicks:{tables.PASS_ROWS}", "--l2", "1e-5"]
        delayed = f"{BENCHMARK}-delayed"
        for title, command, variables in [
            ("pass local", [BENCHMARK, *clicks], {}),
            ("pass executors", [BENCHMARK, *clicks, "--master", CLUSTER], {}),
            ("pass 400 Mbit/s", [delayed, 0, *clicks], {"WORKERS": "4", "RATE": "400mbit"}),
            ("steps 1 ms", [delayed, 1, "steps", self._files("a9a")[0]], {}),
        ]:
            self._read(call(*command, **variables), title, "ms", "Stillpoint", "MLlib")

    def machine(self) -> None:
        listed = (self.peers.parent / "conda-meta").glob("*.json")
        versions = dict(package.name.rsplit("-", 2)[:2] for package in listed)
        wanted = ["vowpalwabbit", "scikit-learn", "r-glmnet", "pyarrow"]
        cpu = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        facts = {"cpu": cpu, "cores": os.cpu_count(), "GB": round(memory / 2**30)}
        self.figures.put("machine", facts | {name: versions[name] for name in wanted})


def submit() -> list[object]:
    import pyspark

    return [Path(pyspark.__file__).parent / "bin" / "spark-submit", "target/stillpoint.jar"]


def main() -> None:
    parts = [name for name in vars(Comparison) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"some of {', '.join(parts)}")
    parser.add_argument("--peers", type=Path, required=True, help="an environment with the peers")
    parser.add_argument("--data", type=Path, required=True, help="a folder with the public sets")
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    comparison = Comparison(given.peers, given.data, given.runs)
    for part in given.parts:
        print(part, flush=True)
        getattr(comparison, part)()
    tables.write(comparison.figures)


if __name__ == "__main__":
    main()
