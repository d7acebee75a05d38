"""The generalised linear regressor and its model."""

import math

from pyspark.ml import regression as mllib
from pyspark.ml.linalg import Vector
from pyspark.sql import DataFrame

from stillpoint.bridge import attribute
from stillpoint.generated import OfGeneralized
from stillpoint.params import StillpointParams
from stillpoint.review import Evaluated
from stillpoint.stage import Estimator, Model
from stillpoint.summary import OwnFigures, OwnSummary


class GeneralizedParams(OfGeneralized, StillpointParams):
    """The parameters of a generalised regressor and its model."""

    def getRegParam(self) -> float:
        """Gets the strength of the penalty. This stage has none unless it is set."""
        return math.nan if self._has_strengths() else self.getOrDefault(self.regParam)


class GeneralizedSummary(OwnSummary, mllib.GeneralizedLinearRegressionTrainingSummary):
    """How a generalised regressor's fit went. It prints as the table of coefficients."""

    def residuals(self, residualsType: str = "deviance") -> DataFrame:
        """Of the type deviance, pearson, working or response, in a column named after it."""
        return self.toString("residuals", residualsType)

    @property
    def solver(self) -> str:
        """The method that took the steps."""
        return str(self.result["method"])


class GeneralizedEvaluation(Evaluated, OwnFigures):
    """A generalised regressor's figures on some rows."""

    @property
    def numInstances(self) -> int:
        """How many rows there are."""
        return int(attribute(self, "numInstances"))

    @property
    def deviance(self) -> float:
        """The sum of the squared deviance residuals."""
        return float(attribute(self, "deviance"))

    def residuals(self, residualsType: str = "deviance") -> DataFrame:
        """Of the type deviance, pearson, working or response, in a column named after it."""
        return self.toString("residuals", residualsType)


class StillpointGeneralizedRegressionModel(
    Model[GeneralizedSummary], GeneralizedParams, mllib._JavaRegressionModel[Vector]
):
    """What :class:`StillpointGeneralizedRegressor` fits. It predicts the mean."""

    _summary_class = GeneralizedSummary

    def evaluate(self, dataset: DataFrame) -> GeneralizedEvaluation:
        """The deviance and residuals of other rows, and the figures of ``stillpoint evaluate``."""
        return self._evaluated(GeneralizedEvaluation, dataset)


class StillpointGeneralizedRegressor(
    Estimator[StillpointGeneralizedRegressionModel],
    GeneralizedParams,
    mllib._JavaRegressor[StillpointGeneralizedRegressionModel],
):
    """Takes the place of MLlib's ``GeneralizedLinearRegression``, at any number of features."""

    _model_class = StillpointGeneralizedRegressionModel
