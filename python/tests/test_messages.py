"""The command's options in Python, and what a user is told who reaches for the wrong one."""

import re

import pytest
from frames import churn

from stillpoint import (
    InputError,
    StillpointClassificationModel,
    StillpointClassifier,
    StillpointClassifierCV,
    StillpointGeneralizedRegressionModel,
    StillpointGeneralizedRegressor,
    StillpointGeneralizedRegressorCV,
    StillpointRegressionModel,
    StillpointRegressor,
    StillpointRegressorCV,
)
from stillpoint.generated import COUNTERPARTS, REASONS

#: Each kind's search, which has the plain estimator's parameters too, and its model.
KINDS = [
    (StillpointClassifierCV, StillpointClassificationModel),
    (StillpointRegressorCV, StillpointRegressionModel),
    (StillpointGeneralizedRegressorCV, StillpointGeneralizedRegressionModel),
]


@pytest.mark.parametrize("option", COUNTERPARTS)
def test_python_has_each_counterpart_of_an_option(option):
    name = re.split("[=(]", COUNTERPARTS[option])[0]
    found = [any(hasattr(stage, name) for stage in kind) for kind in KINDS]
    assert any(found) if option in REASONS else all(found)


@pytest.mark.parametrize(
    ("stage", "name", "hint"),
    [
        (StillpointClassifier, "exposureCol", "a parameter of StillpointGeneralizedRegressor."),
        (StillpointRegressor, "folds", "numFolds is a parameter of StillpointRegressorCV."),
        (StillpointRegressorCV, "threshold", "It is a parameter of StillpointClassifierCV."),
        (StillpointClassifier, "l2", "Did you mean regParam?"),
        (StillpointClassifier, "no_intercept", "Did you mean fitIntercept=False?"),
        (StillpointClassifier, "excludeCol", "Did you mean excludeCols?"),
        (StillpointClassifier, "replicas", "That is for the method study()."),
        (StillpointClassifier, "master", "The SparkSession has the master."),
        (StillpointClassifier, "penalty", "explainParams() lists those that it has."),
    ],
)
def test_a_parameter_that_a_stage_lacks_is_placed(classic, stage, name, hint):
    with pytest.raises(TypeError, match=re.escape(hint) + "$"):
        stage(**{name: 1})


def test_a_setter_and_a_value_of_the_wrong_type_say_what_is_right(classic):
    with pytest.raises(AttributeError, match="parameter of StillpointGeneralizedRegressor"):
        StillpointClassifier().setExposureCol("months")
    with pytest.raises(TypeError, match="excludeCols takes a list of strings, not 'plan'"):
        StillpointClassifier(excludeCols="plan")
    with pytest.raises(InputError, match="no column 'label', which labelCol names"):
        StillpointClassifier().fit(churn(classic))


def test_the_keywords_of_a_search_for_counts_repeat_its_model(spark):
    rows = churn(spark)
    shared = {"family": "poisson", "labelCol": "support_tickets", "exposureCol": "months"}
    model = StillpointGeneralizedRegressorCV(numRegParams=4, gap=1e-12, **shared).fit(rows)
    assert any('missing="error" refuses them' in note for note in model.summary.notes)
    keywords = eval(f"dict({model.summary.result['repeatWith']})")
    assert keywords["regParam"] == model.getRegParam()
    again = StillpointGeneralizedRegressor(gap=1e-12, **shared, **keywords).fit(rows)
    assert again.coefficients.toArray() == pytest.approx(model.coefficients.toArray(), abs=1e-5)
