"""The estimators that choose their penalty by cross-validation."""

from stillpoint.classification import StillpointClassifier
from stillpoint.generalized import StillpointGeneralizedRegressor
from stillpoint.generated import OfSearch
from stillpoint.regression import StillpointRegressor


class StillpointClassifierCV(StillpointClassifier, OfSearch):
    """A :class:`StillpointClassifier` that chooses its penalty, with all folds in shared passes.

    Its model's ``regParam`` and ``elasticNetParam`` are the choice; ``summary.path`` has the rest.
    """


class StillpointRegressorCV(StillpointRegressor, OfSearch):
    """A :class:`StillpointRegressor` that chooses its penalty, with all folds in shared passes.

    Its model's ``regParam`` and ``elasticNetParam`` are the choice; ``summary.path`` has the rest.
    """


class StillpointGeneralizedRegressorCV(StillpointGeneralizedRegressor, OfSearch):
    """A :class:`StillpointGeneralizedRegressor` that chooses its penalty, in shared passes.

    Its model's ``regParam`` and ``elasticNetParam`` are the choice; ``summary.path`` has the rest.
    """
