"""Times whole processes on the table of ads, beside the peers. See docs/performance.md.

Run it through `in-environment`, with the package installed, from the top of the checkout.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

FOLDER = Path("target/benchmark")
RUN = FOLDER / "run"
PEERS = Path(__file__).with_name("peers.py")
LAUNCHER = "submit-scripts/stillpoint"
JAR = "target/stillpoint.jar"
SMALL, LARGE, HELD_OUT = 2_000_000, 10_000_000, 300_000
RIDGE = 15  # The best single penalty times the rows. The peers are told it.
ADAGRAD = ["--method", "adagrad", "--epochs", "1", "--sampling", "reshuffle"]


class Benchmark:
    """Each part is a method. A figure that several need is measured once."""

    def __init__(self, peers: str, runs: int) -> None:
        self.peers = peers
        self.runs = runs
        self.known: dict[str, dict[str, Any]] = {}

    def timed(self, title: str, *command: object, **variables: str) -> dict[str, Any]:
        """The run of median time, with the figures that the process gives of itself."""
        if title not in self.known:
            runs = []
            while len(runs) < self.runs and sum(run["wall"] for run in runs) < 40:
                start = time.perf_counter()
                last = call(*command, **variables)
                wall = time.perf_counter() - start
                if "train" in command:
                    last = (RUN / "summary.json").read_text()
                found = json.loads(last) if last.startswith("{") else {}
                runs.append(found | {"wall": wall - found.get("scoring", 0)})
            middle = statistics.median_low(run["wall"] for run in runs)
            self.known[title] = next(run for run in runs if run["wall"] == middle)
            print(f"  {title:<52}{middle:6.1f} s", flush=True)
        return self.known[title]

    def table(self, rows: int, ending: str = "csv") -> Path:
        path = FOLDER / f"ads-{'held-out' if rows == HELD_OUT else rows}.{ending}"
        if not path.exists() and ending == "csv":
            generator = "src/test/java/dev/stillpoint/bench/AdsTable.java"
            call("java", generator, rows, path, 2 if rows == HELD_OUT else 1)
        elif not path.exists():
            call(self.peers, PEERS, ending, self.table(rows), path)
        return path

    def ours(
        self, title: str, path: Path, *options: str, start: Any = (LAUNCHER,), **variables: str
    ) -> dict[str, Any]:
        words = ["train", path, "--label", "clicked", "--out", RUN, "--overwrite", *options]
        return self.timed(f"Stillpoint, {path.name}{title}", *start, *words, **variables)

    def default(self, rows: int) -> dict[str, Any]:
        """It keeps its model, for the parts that score."""
        return self.with_loss(self.ours("", self.table(rows)), FOLDER / f"model-{rows}")

    def with_loss(self, run: dict[str, Any], keep: Path) -> dict[str, Any]:
        if "heldOut" not in run:
            call("rm", "-rf", keep)
            (RUN / "model").rename(keep)
            words = [LAUNCHER, "evaluate", self.table(HELD_OUT), "--model", keep, "--json"]
            run["heldOut"] = json.loads(call(*words, whole=True))["logLoss"]
            print(f"    held-out loss {run['heldOut']:.4f}, {run['passes']:.1f} passes")
        return run

    def vw(self, title: str, rows: int, *options: object) -> dict[str, Any]:
        words = [self.peers, "-m", "vowpalwabbit", "--loss_function", "logistic"]
        model = FOLDER / f"model-{rows}.vw"
        words_of_run = [*words, "--quiet", "-d", self.table(rows, "vw")]
        if options:
            self.vw("one pass", rows)
            return self.timed(f"VW, {rows} rows, {title}", *words_of_run, "-i", model, *options)
        run = self.timed(f"VW, {rows} rows, {title}", *words_of_run, "-b", 22, "-f", model)
        if "heldOut" not in run:
            said = call(*words, "-t", "-i", model, "-d", self.table(HELD_OUT, "vw"), whole=True)
            run["heldOut"] = float(said.split("average loss = ")[1].split()[0])
            print(f"    held-out loss {run['heldOut']:.4f}")
        return run

    def pyspark(self, tool: str) -> dict[str, Any]:
        words = ["pyspark", tool, self.table(SMALL), self.table(HELD_OUT), RIDGE / SMALL]
        run = self.timed(f"{tool} from PySpark, {SMALL} rows", sys.executable, PEERS, *words)
        print(f"    held-out loss {run['loss']:.4f}, transform {run['transform']:.1f} s")
        return run

    def load(self) -> None:
        for rows in SMALL, LARGE:
            words = [self.peers, PEERS, "arrow", self.table(rows)]
            arrow = self.timed(f"PyArrow, {rows} rows", *words)["seconds"]
            csv = self.default(rows)["seconds"]["load"]
            verdict(f"loading, {csv:.1f} s, against PyArrow's {arrow:.1f}", csv / arrow, most=3)
        parquet = self.ours("", self.table(SMALL, "parquet"))["seconds"]["load"]
        csv = self.default(SMALL)["seconds"]["load"]
        verdict(f"loading Parquet, {parquet:.1f} s, against CSV", parquet / csv, most=1)

    def train(self) -> None:
        ours = self.default(SMALL)["wall"]
        verdict("faster than MLlib", self.pyspark("mllib")["wall"] / ours, least=6)
        words = [self.peers, PEERS, "scikit_learn", self.table(SMALL), self.table(HELD_OUT), RIDGE]
        peer = self.timed(f"scikit-learn, {SMALL} rows", *words)
        print(f"    held-out loss {peer['loss']:.4f}")
        verdict("faster than scikit-learn", peer["wall"] / ours, least=2.5)
        peer = self.vw("one pass", LARGE)
        verdict("faster than VW", peer["wall"] / self.default(LARGE)["wall"], least=1)

    def adagrad(self) -> None:
        run = self.ours(", adagrad", self.table(LARGE), *ADAGRAD)
        verdict("reads", self.with_loss(run, FOLDER / "model-adagrad")["passes"], most=4)
        verdict("faster than VW", self.vw("one pass", LARGE)["wall"] / run["wall"], least=2)

    def score(self) -> None:
        self.default(LARGE)
        words = [self.table(LARGE), "--model", FOLDER / f"model-{LARGE}"]
        out = FOLDER / "predictions.csv"
        ours = self.timed("predict", LAUNCHER, "predict", *words, "--out", out, "--overwrite")
        peer = self.vw("predictions", LARGE, "-t", "--link", "logistic", "-p", out)
        verdict("faster than VW", peer["wall"] / ours["wall"], least=2)
        ours = self.timed("evaluate", LAUNCHER, "evaluate", *words)
        verdict("faster than VW", self.vw("loss", LARGE, "-t")["wall"] / ours["wall"], least=2)

    def fronts(self) -> None:
        import pyspark

        submit = [Path(pyspark.__file__).parent / "bin" / "spark-submit"]
        main = ["--class", "dev.stillpoint.cli.Main", JAR]
        executors = ["--master", "local-cluster[2,1,4096]", "--conf", "spark.executor.memory=4g"]
        self.default(SMALL)
        self.ours(", spark-submit", self.table(SMALL), start=submit + main)
        self.ours(", two executors", self.table(SMALL), *executors)
        ours, peer = self.pyspark("stillpoint"), self.pyspark("mllib")
        verdict("transform faster than MLlib", peer["transform"] / ours["transform"], least=2)

    def heap(self) -> None:
        roomy = self.default(SMALL)["wall"]
        tight = self.ours(", 1 GB", self.table(SMALL), STILLPOINT_MEMORY="1g")["wall"]
        verdict("time in 1 GB", tight / roomy, most=1.3)


def call(*command: object, whole: bool = False, **variables: str) -> str:
    """The last line that a command prints, or all that it says."""
    words = [str(word) for word in command]
    ended = subprocess.run(
        words, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if ended.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{ended.stderr[-2000:]}")
    said = ended.stdout.strip()
    return (said or ended.stderr) if whole else said.rpartition("\n")[2]


def verdict(what: str, ratio: float, least: float = 0, most: float = float("inf")) -> None:
    target = f"at least {least}" if least else f"at most {most}"
    print(f"    {what}: {ratio:.2f} ({target}, {'met' if least <= ratio <= most else 'MISSED'})")


def main() -> None:
    parts = ["load", "train", "adagrad", "score", "fronts", "heap"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=f"some of {', '.join(parts)}")
    parser.add_argument("--peers", required=True, help="a Python that has the other tools")
    parser.add_argument("--runs", type=int, default=3, help="at most; fewer of a long process")
    arguments = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    call(LAUNCHER, "--version")  # It may build.
    benchmark = Benchmark(arguments.peers, arguments.runs)
    for part in arguments.parts:
        print(part)
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
