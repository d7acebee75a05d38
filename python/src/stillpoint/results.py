"""What the command line writes to files, as frames, dictionaries and pages."""

import html
import io
import json
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas


def frame(csv: str) -> "pandas.DataFrame":
    """A table with every digit and name as written. Only an empty cell is a gap."""
    import pandas

    return pandas.read_csv(
        io.StringIO(csv),
        dtype={"feature": str},
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )


class Report:
    """The page of a run. A notebook shows it inline."""

    def __init__(self, page: str) -> None:
        self.html = page

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the page to a local file, which needs no other."""
        Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return "<A page. A notebook shows it, and .save('page.html') writes it to a file.>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe sandbox="allow-scripts allow-downloads" title="Stillpoint"'
            f' srcdoc="{html.escape(self.html)}"'
            ' style="width: 100%; height: 48rem; border: 0"></iframe>'
        )


class Plan(dict[str, Any]):
    """The fields of ``stillpoint plan --json``, which print as that command's words."""

    def __init__(self, texts: dict[str, str]) -> None:
        super().__init__(json.loads(texts["json"]))
        self._words = texts["words"]

    def __repr__(self) -> str:
        return self._words


class Study:
    """What ``stillpoint study`` measures. A notebook shows its report."""

    def __init__(self, texts: dict[str, str]) -> None:
        self._words = texts["words"]
        #: The fields of ``summary.json``.
        self.result: dict[str, Any] = json.loads(texts["json"])
        #: ``trace.csv``: the estimates at each measured step.
        self.trace = frame(texts["trace"])
        #: ``replicas.csv``: each replica's own figures.
        self.replicas = frame(texts["replicas"])
        self.report = Report(texts["report"])

    def __repr__(self) -> str:
        return self._words

    def _repr_html_(self) -> str:
        return self.report._repr_html_()
