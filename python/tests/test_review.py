"""The summaries' Gini index, lift, levels and classes, against pandas on the same rows."""

import numpy as np
import pytest
from frames import churn, column, vectors
from pyspark.sql import functions

from stillpoint import StillpointClassifier, StillpointGeneralizedRegressor, StillpointRegressor


def policies(spark, seed, zones):
    random = np.random.default_rng(seed)
    years = random.uniform(0.1, 1, 200)
    values = ", ".join(
        f"('{random.choice(zones)}', {random.integers(3)}, {one}D, {random.integers(1, 4)},"
        f" {random.poisson(2 * one)})"
        for one in years
    )
    return spark.sql(f"SELECT * FROM VALUES {values} AS rows(zone, power, years, w, claims)")


def test_a_generalized_model_is_evaluated_on_other_rows(spark):
    model = StillpointGeneralizedRegressor(
        family="poisson", labelCol="claims", exposureCol="years", weightCol="w"
    ).fit(policies(spark, 1, ["01", "NA", "x"]))
    held = policies(spark, 2, ["01", "NA", "x"] * 3 + ["new"])
    rows = model.transform(held).toPandas()
    actual, exposure = (rows.w * rows.claims).to_numpy(), (rows.w * rows.years).to_numpy()
    rate = (rows.prediction / rows.years).round(12).to_numpy()
    gini = actual @ np.sign(rate[:, None] - rate) @ exposure / (actual.sum() * exposure.sum())

    found = model.evaluate(held.repartition(5))
    assert found.gini == pytest.approx(gini, abs=1e-12)
    assert found.actualToExpected == pytest.approx(actual.sum() / (rows.w * rows.prediction).sum())
    levels = found.levels.set_index("name")
    assert levels.exposure["zone=(unseen)"] == pytest.approx(exposure[rows.zone == "new"].sum())
    assert levels.actual["power=2"] == actual[rows.power == 2].sum()
    assert found.deciles.actual[:3].sum() / actual.sum() == pytest.approx(found.lorenz.actual[30])
    assert found.deviance == pytest.approx(found.quality["deviance"] * rows.w.sum())
    assert found.numInstances == found.predictions.count() == found.residuals().count() == 200
    assert "Gini index" in str(found)
    assert "Lorenz curve" in found.report.html
    assert "95% from" in found.report.html

    summary = model.summary
    assert summary.actualToExpected == pytest.approx(1, abs=1e-4)
    assert summary.ratingTable.exposure[0] == pytest.approx(summary.deciles.exposure.sum())
    with pytest.raises(AttributeError, match="perClass needs a classifier"):
        _ = summary.perClass


def test_each_class_has_mllibs_precision_and_recall(spark):
    rows = vectors(spark, classes=4)
    model = StillpointClassifier(regParam=0.01, weightCol="weight").fit(rows)
    for found in (model.summary, model.evaluate(rows.limit(70))):
        assert list(found.perClass.precision) == pytest.approx(found.precisionByLabel)
        assert list(found.perClass.recall) == pytest.approx(found.recallByLabel)
        assert list(found.perClass.f1) == pytest.approx(found.fMeasureByLabel())
        wrong = found.confusions.weight.sum() / found.perClass.actual.sum()
        assert wrong == pytest.approx(1 - found.accuracy)


def test_two_classes_are_counted_at_the_threshold(classic):
    rows = churn(classic)
    model = StillpointClassifier(labelCol="churned", threshold=0.2).fit(rows)
    found = model.evaluate(rows)
    assert list(found.perClass.label) == model.classes
    assert found.quality["accuracy"] == pytest.approx(found.accuracy)
    assert found.quality["auc"] == pytest.approx(found.areaUnderROC, abs=1e-3)


def test_a_threshold_that_is_set_after_the_fit_counts(spark):
    rows = churn(spark)
    model = StillpointClassifier(labelCol="churned").fit(rows)
    found = model.setThreshold(0.2).evaluate(rows)
    scored = model.setThreshold(0.9).transform(rows).toPandas()
    positive = np.array([chances[1] for chances in scored.probability]) > 0.2
    accuracy = np.mean(positive == (scored.churned == model.classes[1]))
    assert found.quality["accuracy"] == pytest.approx(accuracy)
    assert found.accuracy == pytest.approx(accuracy)


def test_a_rate_counts_as_one_row(classic):
    rows = vectors(classic, classes=4).withColumn("label", functions.col("label") / 3)
    model = StillpointGeneralizedRegressor(family="binomial", featuresCols=["features"]).fit(rows)
    y, p = column(rows, "label"), column(model.transform(rows), "prediction")
    found = model.evaluate(rows).quality
    assert found["rows"] == 120
    assert found["logLoss"] == pytest.approx(-np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)))


def test_signed_labels_have_deciles_and_no_gini_index(classic):
    rows = vectors(classic, classes=0)
    found = StillpointRegressor().fit(rows).evaluate(rows)
    ranked = np.sort(column(found.predictions, "prediction"))
    assert list(found.deciles.expected) == pytest.approx(ranked.reshape(10, -1).sum(axis=1))
    with pytest.raises(AttributeError, match="labels from 0 up"):
        _ = found.gini
