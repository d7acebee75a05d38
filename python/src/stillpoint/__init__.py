"""Linear models and small networks for ``pyspark.ml``, fitted fast and to a proven gap."""

from importlib.metadata import version

from stillpoint.classification import StillpointClassificationModel, StillpointClassifier
from stillpoint.errors import ClusterError, ConvergenceWarning, InputError, MissingJarError
from stillpoint.generalized import (
    StillpointGeneralizedRegressionModel,
    StillpointGeneralizedRegressor,
)
from stillpoint.jar import jar_path
from stillpoint.regression import StillpointRegressionModel, StillpointRegressor
from stillpoint.search import (
    StillpointClassifierCV,
    StillpointGeneralizedRegressorCV,
    StillpointRegressorCV,
)

__all__ = [
    "ClusterError",
    "ConvergenceWarning",
    "InputError",
    "MissingJarError",
    "StillpointClassificationModel",
    "StillpointClassifier",
    "StillpointClassifierCV",
    "StillpointGeneralizedRegressionModel",
    "StillpointGeneralizedRegressor",
    "StillpointGeneralizedRegressorCV",
    "StillpointRegressionModel",
    "StillpointRegressor",
    "StillpointRegressorCV",
    "jar_path",
]

__version__ = version("stillpoint")
