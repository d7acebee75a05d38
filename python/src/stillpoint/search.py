"""The estimators that choose their penalty by cross-validation."""

from stillpoint.classification import StillpointClassifier
from stillpoint.parameter import Parameter, Parameters, accessors
from stillpoint.params import integer, numbers, text
from stillpoint.regression import StillpointRegressor


class SearchParams(Parameters):
    """The parameters of a search. Each stands for an option of ``stillpoint tune``."""

    regParams: Parameter[list[float]] = Parameter(
        numbers, "the values of regParam to try; unset to take them from the data"
    )
    getRegParams, setRegParams = accessors(regParams)

    numRegParams: Parameter[int] = Parameter(
        integer, "how many values of regParam to space from the data"
    )
    getNumRegParams, setNumRegParams = accessors(numRegParams)

    elasticNetParams: Parameter[list[float]] = Parameter(
        numbers, "the values of elasticNetParam to try"
    )
    getElasticNetParams, setElasticNetParams = accessors(elasticNetParams)

    numFolds: Parameter[int] = Parameter(integer, "the number of random folds")
    getNumFolds, setNumFolds = accessors(numFolds)

    foldCol: Parameter[str] = Parameter(text, "the column of which each value is a fold")
    getFoldCol, setFoldCol = accessors(foldCol)

    groupCol: Parameter[str] = Parameter(text, "the column whose equal values share a fold")
    getGroupCol, setGroupCol = accessors(groupCol)

    metricName: Parameter[str] = Parameter(text, "the metric: loss, or one such as auc or rmse")
    getMetricName, setMetricName = accessors(metricName)

    selection: Parameter[str] = Parameter(text, "the rule of choice: best or one-se")
    getSelection, setSelection = accessors(selection)


class StillpointClassifierCV(StillpointClassifier, SearchParams):
    """A :class:`StillpointClassifier` that chooses its penalty, with all folds in shared passes.

    Its model's ``regParam`` and ``elasticNetParam`` are the choice; ``summary.path`` has the rest.
    """


class StillpointRegressorCV(StillpointRegressor, SearchParams):
    """A :class:`StillpointRegressor` that chooses its penalty, with all folds in shared passes.

    Its model's ``regParam`` and ``elasticNetParam`` are the choice; ``summary.path`` has the rest.
    """
