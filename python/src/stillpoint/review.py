"""How well a model predicts some rows: what ``stillpoint evaluate`` says of them."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pyspark.ml.wrapper import JavaWrapper
from pyspark.sql import DataFrame

from stillpoint.bridge import attribute
from stillpoint.results import Report

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Self


class Review:
    """The figures of a summary's rows. They are read once, when the first is asked for."""

    def _fetch_review(self) -> str:
        raise NotImplementedError

    @cached_property
    def _review(self) -> dict[str, Any]:
        return dict(json.loads(self._fetch_review()))

    @property
    def quality(self) -> dict[str, Any]:
        """The figures of ``stillpoint evaluate --json``."""
        return dict(self._review["result"])

    @property
    def gini(self) -> float:
        """Of a regression: how far the predicted rate separates the rows, where 0 is not at all."""
        return float(self._figure("gini", _AMOUNTS))

    @property
    def lorenz(self) -> "pandas.DataFrame":
        """Of a regression: the share of the actual sum in each share of the exposure."""
        shares = self._figure("lorenz", _AMOUNTS)
        last = len(shares) - 1
        return _frame([(i / last, one) for i, one in enumerate(shares)], ["exposure", "actual"])

    @property
    def actualToExpected(self) -> float:
        """Of a regression: the weighted sum of the labels over that of the predictions."""
        return float(self._figure("actualToExpected", "a regression"))

    @property
    def deciles(self) -> "pandas.DataFrame":
        """Of a regression: actual, expected and lift in each tenth of the exposure."""
        return _frame(self._figure("deciles", "a regression"), ["decile", *_SUMS, "lift"])

    @property
    def levels(self) -> "pandas.DataFrame":
        """Of a regression: actual against expected for each value or range of each column."""
        columns = ["column", "name", "rows", *_SUMS, "stdError"]
        return _frame(self._figure("levels", "a regression"), columns)

    @property
    def perClass(self) -> "pandas.DataFrame":
        """Of a classifier: each class's precision, recall and F1."""
        columns = ["label", "actual", "predicted", "precision", "recall", "f1"]
        return _frame(self._figure("perClass", "a classifier"), columns)

    @property
    def confusions(self) -> "pandas.DataFrame":
        """Of a classifier: the 100 commonest pairs of a class and the one it was taken for."""
        columns = ["actual", "predicted", "weight", "share"]
        return _frame(self._figure("confusions", "a classifier"), columns)

    def _figure(self, name: str, needs: str) -> Any:
        if self.quality.get(name) is None:
            raise AttributeError(f"{name} needs {needs}.")
        return self.quality[name]


class Evaluated(Review):
    """What a model's ``evaluate`` adds to MLlib's figures. A notebook shows its report."""

    def _of(self, model: JavaWrapper, params: str, dataset: DataFrame) -> "Self":
        self._model, self._params, self._dataset = model, params, dataset
        return self

    def _fetch_review(self) -> str:
        return str(attribute(self._model, "reviewTexts", self._params, self._dataset))

    @property
    def report(self) -> Report:
        """The page that ``stillpoint evaluate --report`` writes."""
        return Report(self._review["report"])

    def __str__(self) -> str:
        return str(self._review["words"])

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


_AMOUNTS = "a regression, and labels from 0 up that are not all 0"
_SUMS = ["exposure", "actual", "expected", "actualToExpected"]


def _frame(rows: list[Any], columns: list[str]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=columns)
