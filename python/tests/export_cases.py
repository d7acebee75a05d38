"""Seeded random tables, with options to train on them and later rows to score."""

import datetime
import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

# Options list names between commas, colons and equals signs, so those are only in values.
NAMES = [
    *["age", "Plan Type", "it's", 'say "hi"', "back`tick", "back\\slash", "${x}", "$$", "a.b"],
    *["Größe", "город", "地区", "مدينة", "select", "a -- b", "/* c */", "50%", "{0}", "x;y", "?"],
    *["data", "value", "key", "constant_9", "Where_20", "t1", "c1", "${env_HOME}", "end\\"],
]
VALUES = [
    *["pro", "Basic", "NEW YORK", "o'clock", "''", 'a "b"', "`c`", "d\\e", "f\\", "\\'", "${x}"],
    *[
        "${env:HOME}",
        "$$",
        "$1",
        ":name",
        "a,b",
        "a=b",
        "%s",
        "_",
        "-- g",
        "/* h",
        ";",
        "[i]",
        "😀",
    ],
    *[
        "Zürich",
        "ÉCOLE",
        "Москва",
        "колокол",
        "Αθήνα",
        "οδός",
        "İzmir",
        "straße",
        "東京",
        "القاهرة",
    ],
    *["two\nlines", "in\tside", "7", "007", "1.5", "1.50", "2E1", "12345678901234567890", "yes"],
]
CLASSES = ["cat", "it's", 'q"', "a`b", "c\\", "${y}", "Ünï", "猫", "two words"]
WORDS = ["the", "call", "was", "late", "don't", "Über", "café", "ЖДАТЬ", "好", "天", "42", "null"]
GAPS = [None, "", " ", "NA", "n/a", "#N/A", "NaN", "null", "?", ".", "\\N"]
BOOLEANS = [("true", "false"), ("T", "F"), ("yes", "no"), ("Y", "N"), ("on", "OFF"), ("1", "0")]
LOSSES = [
    *["logistic", "softmax", "squared", "hinge", "squared-hinge", "huber:1"],
    *["poisson", "gamma", "tweedie:1.5"],
]
ACTIVATIONS = ["tanh", "softplus", "relu", "identity"]

# What the manual says that a target may leave without a prediction: white space other than spaces
# at a cell's ends, and letters whose lower case or normal form needs Unicode's tables.
DOUBTFUL = re.compile("^ *[\t\u3000]|[\t\u3000] *$|[Σİ\u0300-\u036f\uff01-\uff5e]")


@dataclass
class Column:
    """Draws a cell of the training rows, or of the later ones."""

    type: pa.DataType
    draw: Callable[[bool], object]
    kind: str
    flag: str | None = None


@dataclass
class Case:
    training: pa.Table
    later: pa.Table
    options: list[str]
    scoring: list[str] = field(default_factory=list)
    doubtful: set[int] = field(default_factory=set)


def gappy(rng, draw, gaps):
    """Some columns have gaps only in the later rows."""
    share = rng.choice([0, 0.15])
    return lambda later: (
        rng.choice(gaps) if rng.random() < (0.15 if later else share) else draw(later)
    )


def number(rng, missing):
    scale, centre = 10.0 ** rng.choice([-9, -1, 0, 0, 2, 7]), rng.choice([0, 3])
    digits = rng.choice([0, 1, 17])  # Few digits put later rows on the edges of bins.

    def draw(later):
        return scale * round(rng.gauss(centre, 3 if later else 2), digits)

    gaps = [None, math.nan, *([-999.0] if missing else [])]
    return Column(pa.float64(), gappy(rng, draw, gaps), "number")


def whole_number(rng, missing):
    gaps = [None, *([-999] if missing else [])]
    return Column(pa.int64(), gappy(rng, lambda _: rng.randint(-3, 30), gaps), "number")


def number_as_text(rng, missing):
    def draw(_):
        return rng.choice(["{:.2f}", " {:.1f} ", "{:.3e}", "{:.0f}"]).format(rng.gauss(0, 5))

    gaps = [*GAPS, *(["-999", "-999.0", "unknown"] if missing else [])]
    return Column(pa.string(), gappy(rng, draw, gaps), "number")


def date(rng, _):
    def moment():
        return datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=rng.randrange(10**8))

    arrow, draw = rng.choice(
        [
            (pa.date32(), lambda _: moment().date()),
            (pa.timestamp("us"), lambda _: moment()),
            (pa.string(), lambda _: moment().date().isoformat()),
        ]
    )
    return Column(arrow, gappy(rng, draw, [None]), "date")


def respelled(rng, value):
    if rng.random() < 0.04:
        return rng.choice([f"\t{value}", f"{value}\u3000", value.replace("o", "\uff4f")])
    spell = rng.choice([str, str, str.upper, str.lower, str.title, str.swapcase])
    return rng.choice(["{}", "{}", " {}", "{}  ", "  {} "]).format(spell(value))


def text(rng, missing):
    values = rng.sample(VALUES[:-7], rng.randint(3, 7)) + rng.sample(VALUES[-7:], rng.randint(0, 2))
    values += rng.choice([[], [values[0].swapcase()]])

    def draw(later):
        known = not later or rng.random() < 0.85
        value = rng.choice(values if known else VALUES)
        return respelled(rng, value) if later else value

    gaps = rng.sample(GAPS, 3) + (["-999", "-999.0", "Unknown"] if missing else [])
    usual = gappy(rng, draw, gaps)

    def cell(later):
        return rng.choice(GAPS) if later and rng.random() < 0.05 else usual(later)

    flag = rng.choice([None, "--categorical"])
    numbers = len(set(values) & set(VALUES[-7:])) > 1  # It could pass for a column of numbers.
    return Column(pa.string(), cell, "text", "--categorical" if numbers else flag)


def boolean(rng, _):
    if rng.random() < 0.3:
        return Column(pa.bool_(), gappy(rng, lambda _: rng.random() < 0.5, [None]), "boolean")
    usual = rng.choice(BOOLEANS[:-1])

    def draw(later):
        return respelled(rng, rng.choice(rng.choice(BOOLEANS))) if later else rng.choice(usual)

    return Column(pa.string(), gappy(rng, draw, [None, ""]), "boolean")


def code(rng, missing):
    codes = rng.sample([0, 1, 7, -3, 12, 100, 10**7, 123456789012], 4)
    if rng.random() < 0.4:
        draw = gappy(rng, lambda later: rng.choice(codes + [5] * later), [None])
        return Column(pa.int64(), draw, "text", "--categorical")

    def spelled(later):
        forms = ["{}", "{}.0", "{}.00", " {} ", "0{}", "{},0", "{}.5", "{:.11e}", "-{}"]
        return (rng.choice(forms) if later else "{}").format(rng.choice(codes))

    gaps = [None, "", *(["-999"] if missing else [])]
    return Column(pa.string(), gappy(rng, spelled, gaps), "text", "--categorical")


def prose(rng, _):
    def draw(later):
        words = rng.choices(WORDS + ["unseen"] * later, k=rng.randint(1, 6))
        sentence = "".join(word + rng.choice([" ", " ", ", ", "! ", "-", ""]) for word in words)
        return sentence.upper() if later and rng.random() < 0.3 else sentence

    return Column(pa.string(), gappy(rng, draw, [None, "", ":-)", "NA"]), "prose", "--text")


def array(rng, _):
    def draw(_):
        return [None if rng.random() < 0.1 else rng.gauss(1, 1) for _ in range(3)]

    return Column(pa.list_(pa.float64()), draw, "array")


def derived(rng, columns: dict[str, Column]) -> list[str]:
    """Options for logarithms, bins and crosses."""
    options, binned = [], []
    for name, column in columns.items():
        how = rng.choice(["", "log", "bins", "edges"]) if column.kind == "number" else ""
        if how == "log":
            options += ["--log", name]
        elif how == "bins":
            binned.append(name)
        elif how == "edges":
            cells = (
                [column.draw(False) for _ in range(9)] if column.type != pa.string() else [-1, 2]
            )
            edges = sorted({cell + 0 for cell in cells if cell is not None and cell == cell})[::3]
            options += ["--edges", f"{name}={','.join(map(repr, edges))}"]
    if binned:
        options += ["--bins", f"{','.join(binned)}:{rng.randint(2, 5)}"]
    names = [name for name, column in columns.items() if column.kind != "array"]
    pairs = [(a, b) for i, a in enumerate(names) for b in names[:i]]
    for pair in rng.sample(pairs, min(len(pairs), rng.randint(0, 3))):
        options += ["--cross", ":".join(rng.sample(pair, 2))]
        if len(names) > 2 and "--exclude" not in options and rng.random() < 0.2:
            options += ["--exclude", pair[0]]
    return options


def labels(rng, loss: str, rows: int) -> list:
    if loss in ("logistic", "softmax", "hinge", "squared-hinge"):
        classes = rng.sample(CLASSES, rng.randint(2, 4) if loss == "softmax" else 2)
        return [classes[row % len(classes)] for row in range(rows)]
    if loss in ("poisson", "tweedie:1.5"):
        return [float(rng.choice([0, 0, 1, 2, 5])) for _ in range(rows)]
    return [rng.lognormvariate(0, 1) for _ in range(rows)]


def random_case(seed: int) -> Case:
    """The loss, hashing, prose and the network go round with the seed, so a few seeds have all."""
    rng = random.Random(seed)
    loss = LOSSES[seed % len(LOSSES)]
    missing = rng.random() < 0.4
    kinds = [number, whole_number, number_as_text, date, text, text, boolean, code]
    kinds += [] if missing else [array]  # No target takes a number in an array for a gap.
    chosen = [number, text, *rng.sample(kinds, rng.randint(1, 4))] + [prose] * (seed % 11 == 6)
    rng.shuffle(chosen)
    offset, exposure, *names = rng.sample(NAMES, len(chosen) + 2)
    columns = {name: kind(rng, missing) for name, kind in zip(names, chosen, strict=True)}

    options = ["--loss", loss, "--steps", "12", *derived(rng, columns)]
    for flag in ("--categorical", "--text"):
        listed = [name for name, column in columns.items() if column.flag == flag]
        options += [flag, ",".join(listed)] if listed else []
    options += ["--ngrams", str(rng.randint(1, 3))] if "--text" in options else []
    options += ["--missing-value", "-999", "--missing-value", "unknown"] if missing else []
    options += ["--hash-bits", str(rng.choice([3, 10]))] if seed % 7 == 3 else []
    if seed % 4 == 1 and loss != "hinge":
        options += ["--hidden", rng.choice(["1", "4", "3,2"])]
        options += ["--activation", ACTIVATIONS[seed // 4 % len(ACTIVATIONS)]]
    else:
        # Without a penalty, each column has a reference. Under L1, most weights are 0.
        plain = "hinge" not in loss and "--hash-bits" not in options
        penalties = [["--l2", "0.05"], *([["--l2", "0"], ["--l1", "0.02"]] if plain else [])]
        options += [*rng.choice(penalties), "--standardize"]
        options += ["--no-intercept"] if rng.random() < 0.15 else []
    if loss != "softmax" and rng.random() < 0.4:
        columns[offset] = Column(pa.float64(), lambda _: rng.gauss(0, 0.3), "offset")
        options += ["--offset", offset]
    if loss in LOSSES[-3:] and rng.random() < 0.7:
        columns[exposure] = Column(
            pa.float64(), lambda later: rng.choice([0.25, 1.0, 2.5] + [0.0] * later), "offset"
        )
        options += ["--exposure", exposure]

    def table(rows: int, later: bool) -> pa.Table:
        return pa.table(
            {
                name: pa.array([column.draw(later) for _ in range(rows)], column.type)
                for name, column in columns.items()
            }
        )

    training = table(200, False).append_column("label", pa.array(labels(rng, loss, 200)))
    later = table(80, True)
    doubtful = {
        i
        for i, row in enumerate(later.to_pylist())
        if any(isinstance(cell, str) and DOUBTFUL.search(cell) for cell in row.values())
    }
    threshold = {"logistic": "0.45", "hinge": "-0.1", "squared-hinge": "0.1"}.get(loss)
    scoring = ["--threshold", threshold] if threshold and rng.random() < 0.6 else []
    return Case(training, later, options, scoring, doubtful)
