"""What all stages add to the generated parameters. A test holds them to Java's."""

import math

from pyspark.ml.param import TypeConverters
from pyspark.ml.param.shared import HasFeaturesCol, HasLabelCol, HasPredictionCol

from stillpoint.generated import OfAll, OfColumns
from stillpoint.parameter import Parameter, accessors


def column(doc: str, default: str) -> Parameter[str]:
    """One of the columns that Java's stages inherit from Spark's."""
    return Parameter(TypeConverters.toString, doc, default)


class StillpointParams(OfAll, OfColumns, HasLabelCol, HasFeaturesCol, HasPredictionCol):
    """The parameters of every stage."""

    featuresCol: Parameter[str] = column("The column of feature vectors.", "features")
    getFeaturesCol, setFeaturesCol = accessors(featuresCol)

    labelCol: Parameter[str] = column("The column of labels.", "label")
    getLabelCol, setLabelCol = accessors(labelCol)

    predictionCol: Parameter[str] = column("The column for predictions.", "prediction")
    getPredictionCol, setPredictionCol = accessors(predictionCol)

    def getRegParam(self) -> float:
        """Gets the strength of the penalty: NaN where columns are named and the fit decides it."""
        if self._has_strengths() or self._leaves_to_train("regParam"):
            return math.nan
        return self.getOrDefault(self.regParam)

    def getStandardization(self) -> bool:
        """Gets whether the penalty is on unit-variance features."""
        given = self.getOrDefault(self.standardization)
        return given and not self._leaves_to_train("standardization")

    def _has_strengths(self) -> bool:
        learns = self.isSet(self.learnPenalty) and self.getLearnPenalty()
        return (learns or self.isSet(self.strengths)) and not self.isSet(self.regParam)

    def _leaves_to_train(self, name: str) -> bool:
        """Whether columns are named, so that a parameter that is not set has train's default."""
        naming = [one for one, value in vars(OfColumns).items() if isinstance(value, Parameter)]
        return not self.isSet(name) and any(map(self.isSet, naming))
