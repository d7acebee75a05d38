"""How a fit went."""

import json
from typing import TYPE_CHECKING, Any

from pyspark.ml.wrapper import JavaWrapper

from stillpoint.bridge import attribute
from stillpoint.results import Report, frame

if TYPE_CHECKING:
    import pandas


class TrainingSummary(JavaWrapper):
    """What every summary has besides MLlib's metrics. A notebook shows its report."""

    @property
    def result(self) -> dict[str, Any]:
        """The fields of ``summary.json``, such as ``objective``, ``gap`` and ``gapProven``."""
        return dict(json.loads(self._file("summary.json")))

    @property
    def converged(self) -> bool:
        """Whether the fit met its tolerance."""
        return bool(self.result["outcome"] == "converged")

    @property
    def notes(self) -> list[str]:
        """What was decided on the way, such as a column that was left out."""
        return list(self.result["notes"])

    @property
    def trace(self) -> "pandas.DataFrame":
        """A row for each exact measurement, with the columns of ``trace.csv``."""
        return frame(self._file("trace.csv"))

    @property
    def report(self) -> Report:
        """The page that ``stillpoint train`` writes."""
        return Report(self._file("report.html"))

    def _file(self, name: str) -> str:
        return str(attribute(self, "file", name))

    def _repr_html_(self) -> str:
        return self.report._repr_html_()
