"""What a stage does alike on a classic session and through Connect."""

import gc
import logging
import signal
import threading
import weakref

import numpy as np
import pandas
import pytest
from frames import CHURN, churn, column, vectors
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.classification import LogisticRegressionModel
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.functions import vector_to_array
from pyspark.ml.linalg import DenseMatrix
from pyspark.ml.tuning import TrainValidationSplit

from stillpoint import (
    ConvergenceWarning,
    InputError,
    StillpointClassificationModel,
    StillpointClassifier,
    StillpointClassifierCV,
    StillpointGeneralizedRegressor,
    StillpointRegressionModel,
    StillpointRegressor,
)
from stillpoint.bridge import Bridge


def table(rows):
    return column(rows, "features"), column(rows, "label")


def test_a_regression_is_least_squares(spark):
    rows = vectors(spark, classes=0)
    x, y = table(rows)
    expected, squares, *_ = np.linalg.lstsq(np.c_[x, np.ones(len(y))], y)
    model = StillpointRegressor(tol=1e-14).fit(rows)
    assert [*model.coefficients, model.intercept] == pytest.approx(expected, abs=1e-5)
    assert model.summary.meanSquaredError == pytest.approx(squares[0] / len(y))
    assert np.sum(column(model.summary.residuals, "residuals") ** 2) == pytest.approx(squares[0])
    assert model.evaluate(rows).r2 == pytest.approx(1 - squares[0] / len(y) / y.var())


@pytest.mark.slow
def test_transform_has_the_guards_of_predict(spark, tmp_path):
    rows = spark.range(0, 60, 1, 2).selectExpr(
        "if(id % 3 = 0, 'team', 'solo') as plan", "sin(id) as fee", "cos(7 * id) > 0 as label"
    )
    stage = StillpointClassifier(featuresCols=["plan", "fee"])
    assert np.isnan(stage.getRegParam())
    assert not stage.getStandardization()
    fitted = stage.fit(rows)
    fitted.save(str(tmp_path / "model"))
    recoded = rows.withColumn("plan", rows.plan.substr(1, 1))
    some = rows.replace("team", "new")
    for model in (fitted, StillpointClassificationModel.load(str(tmp_path / "model"))):
        assert np.isnan(model.getRegParam())
        assert not model.getStandardization()
        assert [one.split("=")[0] for one in model.getStrengths()] == ["plan", "(numbers)"]
        with pytest.raises(Exception, match="column 'plan' holds"):
            model.transform(recoded).collect()
        assert len(model.transform(some).collect()) == 60
        assert len(model.setHandleInvalid("skip").transform(some).collect()) == 40


@pytest.mark.parametrize("spark", ["classic", "connect"], indirect=True)
def test_a_classifier_shows_its_fit_and_is_saved(spark, tmp_path):
    rows = vectors(spark)
    x, y = table(rows)
    stage = StillpointClassifier(regParam=0.1, standardization=False, threshold=0.6, tol=1e-12)
    model = stage.fit(rows)
    w = model.coefficients.toArray()
    chance = 1 / (1 + np.exp(-(x @ w + model.intercept)))
    assert x.T @ (chance - y) / len(y) + 0.1 * w == pytest.approx(0, abs=1e-5)

    summary = model.summary
    assert summary.converged
    with pytest.raises(InputError, match=r"Set standardErrors\.$"):
        _ = summary.pValues
    assert summary.accuracy == pytest.approx(np.mean((chance > 0.6) == y))
    assert summary.roc.columns == ["FPR", "TPR"]
    assert list(summary.trace["objective"]) == summary.objectiveHistory
    assert summary.result["gap"] <= 1e-12
    assert "StillpointClassifier(regParam" in summary._repr_html_()
    assert list(model.coefficientFrame["value"]) == [*w, model.intercept]

    model.write().overwrite().save(str(tmp_path / "model"))
    loaded = StillpointClassificationModel.load(str(tmp_path / "model"))
    assert (loaded.uid, loaded.getThreshold(), loaded.hasSummary) == (stage.uid, 0.6, False)
    assert list(column(loaded.transform(rows), "prediction")) == list(chance > 0.6)
    theirs = loaded.toLogisticRegressionModel()
    assert isinstance(theirs, LogisticRegressionModel)
    assert (theirs.coefficients, theirs.getThreshold()) == (model.coefficients, 0.6)

    stage.save(str(tmp_path / "stage"))
    again = StillpointClassifier.load(str(tmp_path / "stage"))
    assert again.extractParamMap() == stage.extractParamMap()


@pytest.fixture(scope="module")
def trained(classic, tmp_path_factory):
    """The folders of train and predict on the same table, run in the tests' JVM."""
    out = tmp_path_factory.mktemp("churn")
    jvm = classic._jvm
    for words in (
        ["train", CHURN, "--label", "churned", "--gap", "1e-12", "--out", f"{out}/run"],
        ["predict", CHURN, "--model", f"{out}/run", "--out", f"{out}/scores.csv"],
    ):
        arguments = classic.sparkContext._gateway.new_array(jvm.String, len(words))
        arguments[:] = words
        assert jvm.dev.stillpoint.cli.Main.run(jvm.System.out, jvm.System.out, arguments) == 0
    return out


def test_named_columns_give_the_model_of_train(trained, spark, caplog):
    rows = churn(spark)
    model = StillpointClassifier(labelCol="churned", tol=1e-12).fit(rows)
    expected = pandas.read_csv(trained / "run" / "coefficients.csv")
    assert list(model.coefficientFrame["feature"]) == list(expected["feature"])
    assert list(model.coefficientFrame["value"]) == pytest.approx(list(expected["value"]), abs=1e-5)
    assert model.classes == ["no", "yes"]
    assert "customer_id" in caplog.text

    scored = model.transform(rows)
    assert scored.columns == [*rows.columns, "rawPrediction", "probability", "prediction"]
    predicted = pandas.read_csv(trained / "scores.csv")["prediction"]
    assert list(column(scored, "prediction")) == list(predicted)
    assert model.summary.accuracy == pytest.approx(np.mean(predicted == column(rows, "churned")))


def test_prose_is_scored_by_its_words(spark):
    notes = [("Not good", 0), ("Good, GOOD!", 1), ("not bad", 1), ("bad", 0)]
    rows = spark.createDataFrame(notes, "note string, label int")
    model = StillpointClassifier(textCols=["note"], ngrams=2).fit(rows)
    weights = model.coefficientFrame.set_index("feature")["value"]
    margin = sum(weights[name] for name in ["note=not", "note=bad", "note=not bad", "(intercept)"])
    scored = model.transform(spark.createDataFrame([("Really NOT bad.",)], "note string"))
    assert scored.first()["rawPrediction"][1] == pytest.approx(margin)


def test_bad_input_is_one_exception_in_the_parameters_words(spark):
    rows = vectors(spark)
    for stage, data, words in [
        (StillpointClassifier(regParam=-1), rows, "regParam cannot be -1"),
        (StillpointClassifier(method="svrg", stepSize=0.1), rows, 'method="svrg" .* stepSize'),
        (StillpointClassifier(labelCol="weight"), rows, r"row 1 of partition 0: the label"),
        (StillpointClassifier(weightCol="w"), rows, "no column 'w', which weightCol names"),
        (StillpointClassifier(labelCol="churn"), churn(spark), "no column 'churn'"),
        (StillpointRegressor(labelCol="months", excludeCols=["age"]), churn(spark), "excludeCols"),
    ]:
        with pytest.raises(InputError, match=words) as caught:
            stage.fit(data)
        assert "\tat " not in str(caught.value)
        assert caught.value.__suppress_context__


def test_nothing_remote_is_left_to_the_collector(connect):
    model = weakref.ref(StillpointClassifier().fit(vectors(connect)))
    with pytest.raises(InputError):
        StillpointClassifier(regParam=-1).fit(vectors(connect))
    assert model() is None
    assert not [one for one in gc.get_objects(0) if isinstance(one, Bridge) and one._java_obj]


def test_many_maps_are_fitted_in_one_call(spark):
    stage = StillpointClassifier(maxIter=1, tol=1e-15)
    with pytest.warns(ConvergenceWarning, match="Raise maxIter"):
        weak, strong = stage.fit(vectors(spark), [{stage.regParam: 0.01}, {stage.regParam: 1}])
    assert (weak.getRegParam(), strong.getRegParam()) == (0.01, 1)
    assert weak.coefficients.norm(2) > 2 * strong.coefficients.norm(2)


class InterruptAtProgress(logging.Handler):
    """Does what Ctrl-C does, once a fit has shown that it is taking steps."""

    def emit(self, record):
        if "objective" in record.getMessage():
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


def interrupt(fit, caplog):
    handler = InterruptAtProgress()
    logging.getLogger("stillpoint").addHandler(handler)
    try:
        with caplog.at_level(logging.INFO, "stillpoint"), pytest.raises(KeyboardInterrupt):
            fit()
    finally:
        logging.getLogger("stillpoint").removeHandler(handler)


def test_an_interrupt_ends_the_fit_and_leaves_the_session(classic, spark, caplog):
    rows = vectors(spark)
    cached = set(classic.sparkContext._jsc.getPersistentRDDs())
    interrupt(lambda: StillpointClassifier(method="sgd", steps=10**12).fit(rows), caplog)
    assert rows.count() == 120
    assert set(classic.sparkContext._jsc.getPersistentRDDs()) <= cached


def test_plans_and_studies(spark):
    rows = vectors(spark)
    stage = StillpointClassifier(nonconvex=0.1)
    plan = stage.plan(rows, epsilon=0.3)
    assert f"{plan['steps']:,} steps" in repr(plan)
    study = stage.study(rows, epsilon=0.3, replicas=4)
    assert study.trace["step"].max() == plan["steps"]
    assert study.replicas["replica"].nunique() == 4
    assert "Stillpoint study" in study.report.html
    with pytest.raises(InputError, match="replicas: expected"):
        stage.study(rows, replicas=0)
    with pytest.raises(InputError, match="exclude is no option"):
        stage.study(rows, exclude="weight")


def test_a_study_is_of_the_stages_method(classic):
    study = StillpointClassifier(method="svrg").study(vectors(classic), replicas=2, steps=5)
    assert set(study.trace["method"]) == {"svrg"}


@pytest.mark.slow
def test_the_column_by_which_pyspark_splits_is_no_feature(classic):
    search = TrainValidationSplit(
        estimator=StillpointRegressor(),
        estimatorParamMaps=[{}],
        evaluator=RegressionEvaluator(),
        collectSubModels=True,
    )
    (model,) = search.fit(vectors(classic, classes=0).drop("features")).subModels
    assert list(model.coefficientFrame["feature"]) == ["weight", "(intercept)"]


@pytest.mark.long
def test_a_pipeline_with_arrays_is_saved_and_loaded(spark, tmp_path):
    rows = vectors(spark).withColumn("features", vector_to_array("features"))
    model = Pipeline(stages=[StillpointClassifier(loss="hinge", regParam=0.1)]).fit(rows)
    model.save(str(tmp_path / "pipeline"))
    loaded = PipelineModel.load(str(tmp_path / "pipeline"))
    x, _ = table(rows)
    margins = x @ model.stages[0].coefficients.toArray() + model.stages[0].intercept
    assert list(column(loaded.transform(rows), "prediction")) == list(margins > 0)


def test_a_search_returns_the_fit_of_its_choice(spark):
    rows = vectors(spark)
    model = StillpointClassifierCV(regParams=[10, 0.03], numFolds=2, tol=1e-12).fit(rows)
    path = model.summary.path
    assert model.getRegParam() == path["lambda"][path["mean"].idxmin()] == 0.03
    alone = StillpointClassifier(regParam=0.03, tol=1e-12).fit(rows)
    assert model.coefficients.toArray() == pytest.approx(alone.coefficients.toArray(), abs=1e-4)


def test_a_generalized_regression_has_the_textbooks_standard_errors(spark):
    rows = vectors(spark, classes=4)
    x, y = table(rows)
    model = StillpointGeneralizedRegressor(family="poisson").fit(rows)
    design = np.c_[x, np.ones(len(y))]
    mean = np.exp(design @ [*model.coefficients, model.intercept])
    assert design.T @ (y - mean) == pytest.approx(0, abs=1e-3)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ (design * mean[:, None]))))
    assert model.summary.coefficientStandardErrors == pytest.approx(errors, rel=1e-4)
    assert list(model.coefficientFrame["std_error"]) == pytest.approx(errors, rel=1e-4)
    assert column(model.summary.residuals("response"), "responseResiduals") == pytest.approx(
        y - mean
    )


def test_bounds_may_be_infinite(spark, tmp_path):
    highest = DenseMatrix(1, 4, [0.1, np.inf, np.inf, np.inf])
    stage = StillpointClassifier(regParam=0.01, upperBoundsOnCoefficients=highest)
    stage.fit(vectors(spark)).save(str(tmp_path / "model"))
    first, *others = StillpointClassificationModel.load(str(tmp_path / "model")).coefficients
    assert first == pytest.approx(0.1)
    assert max(others) > 0.1


@pytest.mark.filterwarnings("ignore::stillpoint.ConvergenceWarning")
def test_a_loss_and_a_step_rule_go_by_their_classes(spark, tmp_path):
    rows = vectors(spark, classes=0)
    x, y = table(rows)
    stage = StillpointRegressor(
        loss="com.example.Cauchy:2", stepRule="com.example.Sign", stepSize=0.01, steps=1
    )
    stage.setStandardization(False).setBatchSize(len(y)).setSampling("without-replacement")
    stage.setIterate("last").fit(rows).save(str(tmp_path / "model"))
    model = StillpointRegressionModel.load(str(tmp_path / "model"))
    expected = 0.01 * np.sign(x.T @ (y / (4 + y * y)))
    assert model.coefficients.toArray() == pytest.approx(expected)
    study = stage.study(rows, replicas=2, score="objective")
    assert "com.example.Sign" in study.report.html
    with pytest.raises(InputError, match="Absent was not found"):
        stage.setLoss("com.example.Absent").fit(rows)
