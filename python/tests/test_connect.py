"""What only a Connect server does."""

import json

import pyspark
import pytest
from frames import churn, column, vectors
from pyspark.ml.classification import LogisticRegression, LogisticRegressionModel

from stillpoint import StillpointClassifier

BACKEND = "spark.connect.ml.backend.classes"


def test_the_plugin_fits_an_unchanged_job(connect, tmp_path):
    rows = vectors(connect)
    ours = StillpointClassifier(regParam=0.1, maxIter=3).fit(rows)
    connect.conf.set(BACKEND, "dev.stillpoint.connect.StillpointBackend")
    try:
        stage = LogisticRegression(regParam=0.1, maxIter=3)
        model = stage.fit(rows)
        assert model.summary.objectiveHistory == ours.summary.objectiveHistory
        # Spark adds the area up in ranges that it samples anew, so its last bit may differ.
        assert model.summary.areaUnderROC == pytest.approx(ours.summary.areaUnderROC, abs=1e-14)
        model.save(str(tmp_path / "model"))
        stage.save(str(tmp_path / "stage"))
        assert LogisticRegression.load(str(tmp_path / "stage")).getRegParam() == 0.1
    finally:
        connect.conf.unset(BACKEND)
    loaded = LogisticRegressionModel.load(str(tmp_path / "model"))
    assert loaded.coefficients == ours.coefficients
    assert column(loaded.transform(rows), "probability") == pytest.approx(
        column(ours.transform(rows), "probability")
    )
    (metadata,) = (tmp_path / "stage" / "metadata").glob("part-*")
    assert json.loads(metadata.read_text())["class"].startswith("org.apache.spark.")


@pytest.mark.skipif(pyspark.__version__.startswith("4.0"), reason="4.0 keeps models in memory")
def test_a_model_that_the_server_has_put_aside_comes_back_whole(connect):
    model = StillpointClassifier(regParam=0.1).fit(vectors(connect))

    def seen():
        summary = model.summary
        return model.coefficients, summary.accuracy, summary.report.html, summary.objectiveHistory

    before = seen()
    assert connect.client._delete_ml_cache([str(model._java_obj)], evict_only=True)
    assert seen() == before


@pytest.mark.skipif(pyspark.__version__.startswith("4.0"), reason="4.0 keeps models in memory")
@pytest.mark.slow
def test_a_model_that_is_too_large_for_the_servers_cache_is_returned(connect):
    rows = churn(connect)
    stage = StillpointClassifier(labelCol="churned", regParam=0.002)
    expected = column(stage.fit(rows).transform(rows), "prediction")
    model = stage.setHashBits(17).fit(rows)
    assert model.getRegParam() == 0.002
    assert list(column(model.transform(rows), "prediction")) == list(expected)
