"""The regressor and its model."""

from pyspark.ml import regression as mllib
from pyspark.ml.linalg import Vector
from pyspark.sql import DataFrame

from stillpoint.generated import OfRegressor
from stillpoint.params import StillpointParams
from stillpoint.review import Evaluated
from stillpoint.stage import Estimator, Model
from stillpoint.summary import OwnSummary


class RegressorParams(OfRegressor, StillpointParams):
    """The parameters of a regressor and its model."""


class RegressorSummary(OwnSummary, mllib.LinearRegressionTrainingSummary):
    """How a regressor's fit went, with MLlib's metrics on the training rows."""

    @property
    def residuals(self) -> DataFrame:
        """Label minus prediction, in the column ``residuals``."""
        return self.toString("residuals")


class RegressorEvaluation(Evaluated, mllib.LinearRegressionSummary):
    """A regressor's figures on some rows."""


class StillpointRegressionModel(
    Model[RegressorSummary], RegressorParams, mllib._JavaRegressionModel[Vector]
):
    """What :class:`StillpointRegressor` fits."""

    _summary_class = RegressorSummary

    @property
    def scale(self) -> float:
        """1, as for MLlib's squared error: no loss here estimates a scale."""
        return 1.0

    def evaluate(self, dataset: DataFrame) -> RegressorEvaluation:
        """MLlib's metrics of a linear model on other rows, and those of ``stillpoint evaluate``."""
        return self._evaluated(RegressorEvaluation, dataset)

    def toLinearRegressionModel(self) -> mllib.LinearRegressionModel:
        """The same linear model, in a class that loads without Stillpoint."""
        return self._as_mllib(mllib.LinearRegressionModel, "toLinearRegressionModel")


class StillpointRegressor(
    Estimator[StillpointRegressionModel],
    RegressorParams,
    mllib._JavaRegressor[StillpointRegressionModel],
):
    """Takes the place of MLlib's ``LinearRegression``, and has the same optimum.

    On a DataFrame without a column of feature vectors it reads numbers, text and dates from named
    columns, and fits the model that ``stillpoint train --loss squared`` would.
    """

    _model_class = StillpointRegressionModel
