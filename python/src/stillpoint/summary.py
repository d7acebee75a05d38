"""How a fit went."""

import json
from typing import TYPE_CHECKING, Any

from pyspark.ml.util import try_remote_attribute_relation
from pyspark.ml.wrapper import JavaWrapper
from pyspark.sql import DataFrame

from stillpoint.bridge import attribute
from stillpoint.results import Report, frame
from stillpoint.review import Review

if TYPE_CHECKING:
    import pandas


class TrainingSummary(Review, JavaWrapper):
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

    @property
    def ratingTable(self) -> "pandas.DataFrame":
        """Under a log link, each level with its exposure and factor, as in ``rating_table.csv``."""
        return frame(self._file("rating_table.csv"))

    @property
    def path(self) -> "pandas.DataFrame":
        """After a search, a row for each penalty, with the columns of ``path.csv``."""
        return frame(self._file("path.csv"))

    @property
    def folds(self) -> "pandas.DataFrame":
        """After a search, each fold's figure, as in ``folds.csv``."""
        return frame(self._file("folds.csv"))

    @property
    def coefficientStandardErrors(self) -> list[float]:
        """With ``standardErrors``, the standard errors. The intercept's comes last."""
        return list(attribute(self, "coefficientStandardErrors"))

    @property
    def tValues(self) -> list[float]:
        """With ``standardErrors``, each coefficient over its standard error."""
        return list(attribute(self, "tValues"))

    @property
    def pValues(self) -> list[float]:
        """With ``standardErrors``, the two-sided p-values. The intercept's comes last."""
        return list(attribute(self, "pValues"))

    @property
    def deviance(self) -> float:
        """With ``standardErrors``, the deviance."""
        return float(attribute(self, "deviance"))

    @property
    def nullDeviance(self) -> float:
        """With ``standardErrors``, the deviance of the best constant."""
        return float(attribute(self, "nullDeviance"))

    @property
    def aic(self) -> float:
        """With ``standardErrors``, Akaike's information criterion."""
        return float(attribute(self, "aic"))

    @property
    def dispersion(self) -> float:
        """With ``standardErrors``, the dispersion."""
        return float(attribute(self, "dispersion"))

    def _fetch_review(self) -> str:
        return str(attribute(self, "reviewTexts"))

    def _file(self, name: str) -> str:
        return str(attribute(self, "file", name))

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


class OwnFigures(JavaWrapper):
    """A summary whose Java class is none of MLlib's, so that all its figures are attributes."""

    @property
    def predictions(self) -> DataFrame:
        """The rows with their predictions."""
        return self.toString("predictions")

    @try_remote_attribute_relation
    def toString(self, name: str, *arguments: str) -> DataFrame:
        """An attribute that is a DataFrame. Connect is sent this method's name."""
        rows: DataFrame = attribute(self, name, *arguments)
        return rows

    def _call_java(self, name: str, *args: Any) -> Any:
        return attribute(self, name, *args)


class OwnSummary(TrainingSummary, OwnFigures):
    """A training summary of that kind."""
