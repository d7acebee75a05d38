"""What a model adds to rows, and what it exports, on each kind of session."""

import math

import numpy as np
import onnxruntime
import pytest
from frames import churn, column
from pyspark.ml.evaluation import BinaryClassificationEvaluator, MulticlassClassificationEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.tuning import TrainValidationSplit
from pyspark.sql import functions

from stillpoint import StillpointClassifier, StillpointRegressor


def classifier(**params):
    columns = ["plan", "region", "months", "support_tickets"]
    return StillpointClassifier(labelCol="churned", featuresCols=columns, regParam=0.01, **params)


def test_a_search_and_the_evaluators_take_text_labels(spark):
    rows = churn(spark).withColumn(
        "churned", functions.expr("if(churned = 'yes', 'left', 'stays')")
    )
    area = BinaryClassificationEvaluator(labelCol="churned")
    search = TrainValidationSplit(estimator=classifier(), estimatorParamMaps=[{}], evaluator=area)
    found = search.fit(rows)
    assert found.validationMetrics[0] > 0.6

    model = found.bestModel
    plain = model.transform(rows).collect()
    assert {row.prediction for row in plain} == {"left", "stays"}
    classes = model.classes
    losses = [-math.log(row.probability[classes.index(row.churned)]) for row in plain]
    loss = MulticlassClassificationEvaluator(labelCol="churned", metricName="logLoss")
    scored = model.setIndexLabels(True).transform(rows)
    assert loss.evaluate(scored) == pytest.approx(np.mean(losses))


def test_reasons_have_the_names_that_the_assembler_gave(spark):
    names = ["months", "support_tickets"]
    rows = VectorAssembler(inputCols=names, outputCol="features").transform(churn(spark))
    model = StillpointRegressor(labelCol="monthly_fee", reasonsCol="why").fit(rows)
    assert list(model.coefficientFrame["feature"]) == [*names, "(intercept)"]
    first = model.transform(rows).first()
    assert dict(first.why) == pytest.approx(
        {
            name: weight * (first[name] - column(rows, name).mean())
            for name, weight in zip(names, model.coefficients, strict=True)
        }
    )


def test_an_export_has_the_parameters_that_were_set_after_the_fit(spark):
    rows = churn(spark)
    model = classifier(thresholds=[0.1, 0.9]).fit(rows).setThreshold(0.2).setPredictionCol("guess")
    expected = column(model.transform(rows), "guess")
    rows.createOrReplaceTempView("customers")
    assert (column(spark.sql(model.toSql(table="customers")), "guess") == expected).all()

    session = onnxruntime.InferenceSession(model.toOnnx())
    inputs = {
        one.name: column(rows, one.name).astype(object if "string" in one.type else float)[:, None]
        for one in session.get_inputs()
    }
    assert (session.run(["prediction"], inputs)[0].ravel() == expected).all()
