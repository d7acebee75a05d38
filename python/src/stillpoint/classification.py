"""The classifier and its model."""

from typing import TYPE_CHECKING

from pyspark.ml import classification as mllib
from pyspark.ml.linalg import Matrix, Vector
from pyspark.ml.param import TypeConverters
from pyspark.ml.param.shared import HasProbabilityCol, HasRawPredictionCol, HasThresholds
from pyspark.sql import DataFrame

from stillpoint.bridge import attribute
from stillpoint.errors import InputError
from stillpoint.generated import OfClassifier
from stillpoint.parameter import Parameter, accessors
from stillpoint.params import StillpointParams, column
from stillpoint.review import Evaluated
from stillpoint.stage import Estimator, Model
from stillpoint.summary import TrainingSummary

if TYPE_CHECKING:
    from typing_extensions import Self


class ClassifierParams(
    HasProbabilityCol, HasThresholds, HasRawPredictionCol, OfClassifier, StillpointParams
):
    """The parameters of a classifier and its model."""

    probabilityCol: Parameter[str] = column("The column for probabilities.", "probability")
    getProbabilityCol, setProbabilityCol = accessors(probabilityCol)

    rawPredictionCol: Parameter[str] = column("The column for margins.", "rawPrediction")
    getRawPredictionCol, setRawPredictionCol = accessors(rawPredictionCol)

    thresholds: Parameter[list[float]] = Parameter(
        TypeConverters.toListFloat,
        "For each class, what its probability is divided by before the largest is chosen.",
    )

    def getThreshold(self) -> float:
        """Gets the threshold for two classes, which ``thresholds`` may imply."""
        if self.isSet(self.thresholds):
            both = self.getOrDefault(self.thresholds)
            if len(both) != 2:
                raise InputError(f"A single threshold needs two classes, not {len(both)}.")
            return both[1] / sum(both)
        hinge = self.isSet(self.loss) and "hinge" in self.getLoss().lower()
        return 0 if hinge and not self.isSet(self.threshold) else self.getOrDefault(self.threshold)

    def setThreshold(self, value: float) -> "Self":
        """Sets ``threshold``, and clears ``thresholds``."""
        self.clear(self.thresholds)
        return self._set(threshold=value)

    def getThresholds(self) -> list[float]:
        """Gets the threshold of each class, which ``threshold`` may imply."""
        if self.isSet(self.threshold) and not self.isSet(self.thresholds):
            return [1 - self.getThreshold(), self.getThreshold()]
        return self.getOrDefault(self.thresholds)

    def setThresholds(self, value: list[float]) -> "Self":
        """Sets ``thresholds``, and clears ``threshold``."""
        self.clear(self.threshold)
        return self._set(thresholds=value)


class ClassifierSummary(TrainingSummary, mllib.LogisticRegressionTrainingSummary):
    """How a classifier's fit went, with MLlib's metrics on the training rows."""


class BinaryClassifierSummary(ClassifierSummary, mllib.BinaryLogisticRegressionTrainingSummary):
    """As for any classifier, with the curves of two classes."""


class ClassifierEvaluation(Evaluated, mllib.LogisticRegressionSummary):
    """A classifier's figures on some rows."""


class BinaryClassifierEvaluation(ClassifierEvaluation, mllib.BinaryLogisticRegressionSummary):
    """As for any classifier, with the curves of two classes."""


class StillpointClassificationModel(
    Model[ClassifierSummary], ClassifierParams, mllib._JavaProbabilisticClassificationModel[Vector]
):
    """What :class:`StillpointClassifier` fits. With a hinge it writes no probability column."""

    @property
    def coefficientMatrix(self) -> Matrix:
        """The weights of a linear model, with a row for each output."""
        weights: Matrix = attribute(self, "coefficientMatrix")
        return weights

    @property
    def interceptVector(self) -> Vector:
        """The intercepts of a linear model, one for each output."""
        intercepts: Vector = attribute(self, "interceptVector")
        return intercepts

    @property
    def classes(self) -> list[str]:
        """The labels, in the order of the probabilities. Of two, the second is the positive."""
        return list(attribute(self, "classes"))

    def evaluate(self, dataset: DataFrame) -> ClassifierEvaluation:
        """MLlib's metrics on other rows, and those of ``stillpoint evaluate``."""
        kind = BinaryClassifierEvaluation if self.numClasses == 2 else ClassifierEvaluation
        return self._evaluated(kind, dataset)

    def toLogisticRegressionModel(self) -> mllib.LogisticRegressionModel:
        """The same linear logistic or softmax model, in a class that loads without Stillpoint."""
        return self._as_mllib(mllib.LogisticRegressionModel, "toLogisticRegressionModel")

    def toLinearSvcModel(self) -> mllib.LinearSVCModel:
        """The same linear hinge model, in a class that loads without Stillpoint."""
        return self._as_mllib(mllib.LinearSVCModel, "toLinearSvcModel")

    def _summary_type(self) -> type[ClassifierSummary]:
        return BinaryClassifierSummary if self.numClasses == 2 else ClassifierSummary


class StillpointClassifier(
    Estimator[StillpointClassificationModel],
    ClassifierParams,
    mllib._JavaProbabilisticClassifier[StillpointClassificationModel],
):
    """Takes the place of MLlib's ``LogisticRegression``, and has the same optimum.

    On a DataFrame without a column of feature vectors it reads numbers, text and dates from named
    columns, and fits the model that ``stillpoint train`` would.
    """

    _model_class = StillpointClassificationModel
