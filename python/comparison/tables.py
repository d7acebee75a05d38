"""Fills the tables of the README and of docs/performance.md from docs/performance.json.

A table stands between the comments `<!-- NAME -->` and `<!-- end -->`. NAME is a function here.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from processes import Figures

PAGES = [Path("README.md"), Path("docs/performance.md")]
TOOLS = ["Stillpoint", "MLlib", "scikit-learn", "Vowpal Wabbit", "LIBLINEAR", "glmnet"]
PASS_ROWS = 2_000_000  # Of `clicks`, in the passes that the cost model is fitted to.
MODEL_MB = 8 * 2**20 / 1e6


def table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def rough(value: float) -> str:
    """Two digits, which is as many as repeat."""
    return f"{value:.0f}" if value >= 9.95 else f"{value:#.2g}"


def result(f: Figures, title: str) -> str:
    return f"{rough(f(title))} s, {f(title, 'loss'):.4f}" if title in f.all else ""


def headline(f: Figures) -> str:
    def fit(size: str, tool: str) -> str:
        title = f"ads {size}, {tool}"
        return f"{rough(f(title))} s, loss {f(title, 'loss'):.4f}"

    rows = [
        [f"From a table of {size} rows to a model", fit(size, "Stillpoint"), peer, fit(size, peer)]
        for size, peer in [("2M", "MLlib"), ("2M", "scikit-learn"), ("10M", "Vowpal Wabbit")]
    ]
    ours, theirs = (f"{rough(f(f'steps executors, {tool}', 'ms'))} ms" for tool in TOOLS[:2])
    rows.append(["A step of SGD on two executors", ours, "MLlib", theirs])
    return table(["task", "Stillpoint", "peer", "its figure"], rows)


def machine(f: Figures) -> str:
    it = f.all["machine"]
    return (
        f"The machine has {it['cores']} cores ({it['cpu']}) and {it['GB']} GB. The peers are"
        f" scikit-learn {it['scikit-learn']}, Vowpal Wabbit {it['vowpalwabbit']},"
        f" glmnet {it['r-glmnet'].replace('_', '-')} and PyArrow {it['pyarrow']}."
    )


def ads(f: Figures) -> str:
    titles = [f"2M, {tool}" for tool in TOOLS]
    titles += ["10M, Stillpoint", "10M, Stillpoint adagrad", "10M, Vowpal Wabbit"]
    return table(
        ["rows", "tool", "seconds", "held-out log loss"],
        (
            [
                *title.replace(" adagrad", ", one epoch of `adagrad`").split(", ", 1),
                rough(f(f"ads {title}")),
                f"{f(f'ads {title}', 'loss'):.4f}",
            ]
            for title in titles
        ),
    )


def sets(f: Figures) -> str:
    names = [name for name, facts in f.all.items() if "options" in facts]
    return table(
        ["data", "rows", "features", *TOOLS],
        (
            [f"`{name}`", f"{f.all[name]['rows']:,}", f"{f.all[name]['features']:,}"]
            + [result(f, f"{name}, {tool}") for tool in TOOLS]
            for name in names
        ),
    )


def fronts(f: Figures) -> str:
    ways = {
        "": "The `stillpoint` command",
        " Parquet": "The same, from Parquet",
        " 1 GB": "The same, in a heap of 1 GB",
        " spark-submit": "`spark-submit`, with Spark's default heap and JVM options",
        " executors": "A driver and two executor processes, which share the cores",
        " PySpark": "The stage from PySpark, after Spark's own CSV reader",
    }
    rows = ([words, rough(f(f"ads 2M, Stillpoint{way}"))] for way, words in ways.items())
    return table(["way", "seconds"], rows)


def scoring(f: Figures) -> str:
    rows = [
        ("Load 2M rows of CSV", "2M", "", "PyArrow", "", "load"),
        ("Load 10M rows of CSV", "10M", "", "PyArrow", "", "load"),
        ("`predict` 10M rows", "10M", " predict", "Vowpal Wabbit", " predict", "seconds"),
        ("`evaluate` 10M rows", "10M", " evaluate", "Vowpal Wabbit", " evaluate", "seconds"),
        ("`transform` 2M cached rows", "2M", " PySpark", "MLlib", "", "transform"),
    ]
    return table(
        ["task", "Stillpoint's seconds", "peer", "its seconds"],
        (
            [
                task,
                rough(f(f"ads {size}, Stillpoint{ours}", figure)),
                peer,
                rough(f(f"ads {size}, {peer}{theirs}", figure)),
            ]
            for task, size, ours, peer, theirs, figure in rows
        ),
    )


def lasso(f: Figures) -> str:
    rows = ([tool, rough(f(f"lasso, {tool}"))] for tool in ["Stillpoint", "LIBLINEAR"])
    return table(["tool", "seconds"], rows)


def steps(f: Figures) -> str:
    rows = []
    for kind, words in ("steps", "`--method sgd`"), ("gradients", "`GradientDescent`"):
        for place in "local", "executors":
            ours, theirs = (f(f"{kind} {place}, {tool}", "ms") for tool in TOOLS[:2])
            rows.append([words, place, rough(ours), rough(theirs), rough(theirs / ours)])
    return table(["through", "tasks run", "Stillpoint's ms", "MLlib's ms", "times as fast"], rows)


class Costs:
    """The cost model, in milliseconds, with its constants from runs on two executors."""

    def __init__(self, f: Figures) -> None:
        self.figures = f
        self.cores = f.all["machine"]["cores"]
        self.m = (self.measured("steps executors") - self.measured("steps local")) / 2
        self.c = (self.measured("pass executors") - self.measured("pass local")) / self.copied(2)

    def measured(self, title: str) -> float:
        return self.figures(f"{title}, Stillpoint", "ms")

    def copied(self, executors: int) -> float:
        """Megabytes for each of the machine's cores, with a partition on each executor."""
        return float(2 * executors * MODEL_MB / self.cores)

    @staticmethod
    def links(executors: int, partitions: int, megabits: float) -> float:
        return (2 + partitions / executors * (1 - 1 / executors)) * MODEL_MB / (megabits / 8) * 1e3


def rounds(f: Figures) -> str:
    it = Costs(f)
    checks = [
        (
            "A step on `a9a`, with 1 ms of delay each way",
            "steps 1 ms",
            it.measured("steps local") + 2 + 2 * it.m,
        ),
        (
            "A pass on `clicks`, with 4 executors on links of 400 Mbit/s",
            "pass 400 Mbit/s",
            it.measured("pass local") + it.links(4, 4, 400) + it.c * it.copied(4),
        ),
    ]
    rows = ([words, rough(model), rough(it.measured(title))] for words, title, model in checks)
    return (
        f"On two executors without delay, m is {rough(it.m)} ms and c is {rough(it.c)} ms/MB."
        " With those, the model predicts two other rounds:\n\n"
        + table(["round", "the model's ms", "measured ms"], rows)
    )


def projection(f: Figures) -> str:
    it = Costs(f)
    per_row = it.measured("pass local") * it.cores / PASS_ROWS
    names = [
        "Arithmetic",
        "Links, and copying on each executor",
        "The driver's messages: one to each task, and up to 9 to each executor",
        "An executor's messages: up to 6 to each of the others",
        "A pass",
    ]
    sizes = [(100, 1600), (1000, 8000)]
    columns = []
    for executors, partitions in sizes:
        terms = [
            4e9 * per_row / (8 * executors),
            it.links(executors, partitions, 1e4) + it.c * (1 + partitions / executors) * MODEL_MB,
            (8 + 9) * executors * it.m,
            6 * executors * it.m,
        ]
        columns.append([rough(ms / 1e3) for ms in [*terms, sum(terms)]])
    header = ["seconds for", *(f"{e:,} executors, {p:,} partitions" for e, p in sizes)]
    return table(header, zip(names, *columns, strict=True))


def filled(text: str, figures: Figures) -> str:
    return re.sub(
        r"<!-- (\w+) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{globals()[found[1]](figures)}\n\n<!-- end -->",
        text,
        flags=re.DOTALL,
    )


def write(figures: Figures) -> None:
    for page in PAGES:
        page.write_text(filled(page.read_text(), figures))
