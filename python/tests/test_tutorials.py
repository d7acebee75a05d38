"""Follows each tutorial as a reader would: in an empty folder, with the installed package alone.

The fenced blocks of a page run in order. An `sh` block runs in a shell that has the page's earlier
exports, and a `python` block as a cell of the page's notebook. A block under the comment
`<!-- file: NAME -->` is saved. A `text` block shows lines that the last run must have printed.
"""

import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import CHECKOUT

import stillpoint

COMMANDS = Path(stillpoint.__file__).parents[1] / "bin"
PAGES = sorted((CHECKOUT / "docs" / "tutorials").glob("*.md"))
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n+)?```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?(?:[eE][-+]?\d+)?"
NEXT = "--- the next block ---"

NOTEBOOK = f"""
import subprocess, sys
from IPython import InteractiveShell

notebook = InteractiveShell.instance(colors="nocolor")
for language, code in zip(sys.argv[1::2], sys.argv[2::2]):
    if language == "python":
        notebook.run_cell(code).raise_error()
    else:
        subprocess.run(["bash", "-e", "-o", "pipefail", "-c", code], check=True)
    print({NEXT!r}, flush=True)
"""


def close(shown: str, printed: str) -> bool:
    """Within 5%, or one in the last digit: sums differ a little from one CPU to another."""
    if "e" in shown.lower():  # A gap or a norm near zero.
        return True
    a, b = (Decimal(number.replace(",", "")) for number in (shown, printed))
    last_digit = Decimal(1).scaleb(a.as_tuple().exponent) if "." in shown else 0
    return abs(a - b) <= max(abs(a) / 20, last_digit)


def matches(shown: str, printed: str) -> bool:
    """Whether a page's line is in a printed one, apart from spaces, times and what `...` hides."""
    parts = re.split(f"({NUMBER})", re.sub(rf"{NUMBER} m?s\b", "...", shown.strip()))
    pattern = ""
    for i, part in enumerate(parts):
        if i % 2 == 0:
            pattern += re.sub(r"(\\ )+", r"\\s*", re.escape(part)).replace(re.escape("..."), ".*")
        else:
            near = [re.escape(each) for each in re.findall(NUMBER, printed) if close(part, each)]
            pattern += rf"(?<!\d)(?<!\d\.)({'|'.join(near) or '(?!)'})(?!\.?\d)"
    return re.search(pattern, printed) is not None


def follow(page: str, folder: Path) -> None:
    steps, shown, exports = [], [], ""
    for name, language, code in BLOCK.findall(page):
        if name:
            (folder / name).write_text(code, encoding="utf-8")
        elif language == "text":
            shown[-1] += [line for line in code.splitlines() if line.strip(" .")]
        elif language in ("sh", "python"):
            steps += [language, exports + code if language == "sh" else code]
            shown.append([])
            exports += "".join(re.findall(r"^export .*\n", code, re.MULTILINE))

    variables = {
        "PATH": f"{COMMANDS}{os.pathsep}{os.environ['PATH']}",
        "IPYTHONDIR": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    done = subprocess.run(
        [sys.executable, "-u", "-c", NOTEBOOK, *steps],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
    )
    print(done.stdout)
    assert done.returncode == 0

    missing = []
    for lines, output in zip(shown, done.stdout.split(NEXT)[:-1], strict=True):
        printed = output.splitlines()
        for line in lines:
            at = next((i for i, each in enumerate(printed) if matches(line, each)), -1)
            printed = printed[at + 1 :]
            if at < 0:
                missing.append(line)
    assert not missing, "\n".join(["The page shows lines that were not printed:", *missing])


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_reader_can_follow(page, tmp_path):
    follow(page.read_text(encoding="utf-8"), tmp_path)


@pytest.mark.long
def test_the_readme_shows_real_output(tmp_path):
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")
    (tmp_path / "submit-scripts").symlink_to(COMMANDS)
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    follow(readme.replace("\nmvn verify\n", "\n"), tmp_path)


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("AUC 0.75  on 1,000 rows", "  AUC   0.7531 on 1,010 rows", True),
        ("gap 1.2e-7 after 3.1 s ... done", "gap 4e-9 after 90 ms and 7 steps, done", True),
        ("205 ... 0.62  0.044", "205  10.56  1.02  0.6248  0.04427", True),
        ("AUC 0.75", "AUC 0.65", False),
        ("1 error", "0 error", False),
        ("Converged", "Diverged", False),
    ],
)
def test_what_counts_as_the_same_line(shown, printed, same):
    assert matches(shown, printed) == same
