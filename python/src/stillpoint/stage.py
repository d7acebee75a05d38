"""What all estimators and models share. A subclass is named as its Java class is."""

import base64
import inspect
import json
import logging
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from pyspark.ml.linalg import Vector
from pyspark.ml.param import Param
from pyspark.ml.util import JavaMLReadable, JavaMLWritable
from pyspark.ml.wrapper import JavaEstimator, JavaModel, JavaParams
from pyspark.sql import DataFrame, SparkSession, is_remote

from stillpoint import jar
from stillpoint.bridge import Bridge, attribute, reference
from stillpoint.errors import ConvergenceWarning, translated
from stillpoint.hints import no_parameter
from stillpoint.parameter import Parameter
from stillpoint.results import Plan, Study, frame
from stillpoint.review import Evaluated
from stillpoint.summary import TrainingSummary

if TYPE_CHECKING:
    import pandas
    from typing_extensions import Self

JAVA_PACKAGE = "dev.stillpoint.ml"

M = TypeVar("M", bound="Model[Any]")
Summary = TypeVar("Summary", bound=TrainingSummary)
Found = TypeVar("Found", bound=Evaluated)
Theirs = TypeVar("Theirs", bound=JavaModel)
ParamMap = dict[Param[Any], Any]

_LOG = logging.getLogger("stillpoint")

#: The random column by which PySpark's searches split the rows. Left in, it would be a feature.
_SPLITTING = re.compile(r"(CrossValidator|TrainValidationSplit)_[0-9a-f]+_rand")

#: What each of PySpark's converters takes.
_TAKES = {
    "toBoolean": "True or False",
    "toFloat": "a number",
    "toInt": "a whole number",
    "toListFloat": "a list of numbers",
    "toListInt": "a list of whole numbers",
    "toListString": "a list of strings",
    "toMatrix": "a Matrix",
    "toString": "a string",
    "toVector": "a Vector",
}

#: The parameters that an exported model and an evaluation depend on.
_OF_SCORING = (
    *("featuresCol", "offsetCol", "exposureCol", "predictionCol", "probabilityCol", "indexLabels"),
    *("threshold", "thresholds", "handleInvalid", "missing", "missingValue", "dateFormat"),
)

# PySpark takes a class's module for its Java package, and imports it under that name. This works
# even where a user's own module is called dev.
sys.modules.setdefault(JAVA_PACKAGE, sys.modules["stillpoint"])


class Stage(JavaParams, JavaMLWritable, JavaMLReadable[Any]):
    _java_class: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__.startswith("stillpoint.") and cls.__module__ != __name__:
            cls.__module__ = JAVA_PACKAGE
            cls._java_class = f"{JAVA_PACKAGE}.{cls.__name__}"

    @classmethod
    def read(cls) -> Any:
        """A reader of stages that were saved from Python, Java or Scala."""
        Bridge.open(SparkSession.active())
        return super().read()

    @classmethod
    def load(cls, path: str) -> "Self":
        """Reads a stage that was saved from Python, Java or Scala."""
        with translated():
            stage: Self = cls.read().load(path)
            return stage

    def write(self) -> Any:
        """A writer, whose stage loads in Python, Java or Scala."""
        Bridge.open(SparkSession.active())
        return super().write()

    def clear(self, param: Param[Any]) -> None:
        """Unsets a parameter. Through Connect, PySpark's own does nothing."""
        super().clear(param)
        self._paramMap.pop(self._resolveParam(param), None)

    if not TYPE_CHECKING:  # A type checker would take every name for an attribute.

        def __getattr__(self, name):
            if accessor := re.fullmatch("[gs]et([A-Z])(.*)", name):
                raise AttributeError(no_parameter(type(self), accessor[1].lower() + accessor[2]))
            return object.__getattribute__(self, name)

    def _set(self, **values: Any) -> "Self":
        """Says what a parameter takes, where PySpark says only what it could not convert."""
        for name, value in values.items():
            try:
                super()._set(**{name: value})
            except TypeError:
                param = self.getParam(name)
                takes = _TAKES.get(param.typeConverter.__name__, "another type")
                raise TypeError(f"{name} takes {takes}, not {value!r}. {param.doc}") from None
        return self

    def _transfer_params_to_java(self) -> None:
        """Leaves the defaults to Java, where some depend on other parameters."""
        java: Any = self._java_obj
        with translated():
            for param, value in self._paramMap.items():
                java.set(self._make_java_param_pair(param, value))


class Estimator(Stage, JavaEstimator[M]):
    _model_class: type[M]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        declared = [one for _, one in inspect.getmembers(cls) if isinstance(one, Parameter)]
        keyword = inspect.Parameter.KEYWORD_ONLY
        cls.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [inspect.Parameter(one.name, keyword, default=one.default) for one in declared]
        )
        listed = "".join(f"\n{one.name}\n    {one.doc}" for one in declared)
        cls.__doc__ = f"{inspect.cleandoc(cls.__doc__ or '')}\n\nParameters\n----------{listed}"

    def __init__(self, **params: Any) -> None:
        super().__init__()
        if not is_remote():
            jar.add_to_classic(SparkSession.active())
        self._java_obj = self._new_java_obj(self._java_class, self.uid)
        self.setParams(**params)

    def setParams(self, **params: Any) -> "Self":
        """Sets parameters by name. None leaves one as it is."""
        for name in params:
            if not self.hasParam(name):
                raise TypeError(no_parameter(type(self), name))
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def fitMultiple(
        self, dataset: DataFrame, paramMaps: Sequence[ParamMap]
    ) -> Iterator[tuple[int, M]]:
        """Fits a model for each map in one call to the JVM, so that they can share their passes."""
        return _Together(self.copy(), dataset, paramMaps)

    def plan(self, dataset: DataFrame, **options: float | str) -> Plan:
        """The step size and the steps of sgd that guarantee a gradient norm of ``epsilon``.

        The options are ``epsilon``, which is needed unless the stage has a ``targetEpsilon``, and
        ``lowerBound``, ``targetGap``, ``radius``, ``plConstant``, ``batchSize``, ``sampling`` and
        ``compress``.
        """
        return Plan(self._run("plan", dataset, options))

    def study(self, dataset: DataFrame, **options: float | str | Sequence[float | str]) -> Study:
        """Measures the expected gradient norm over replicas of sgd, beside its bound.

        The options are ``replicas``, ``score``, ``radius``, ``steps``, ``measureEvery``,
        ``lowerBound`` and ``plConstant``; and ``method``, ``stepRule``, ``momentum``, ``clip``,
        ``localSteps``, ``iterate``, ``compress``, ``schedule``, ``epsilon``, ``sampling``,
        ``batchSize`` and ``stepSize``, each of which may be a list to compare.
        """
        return Study(self._run("study", dataset, options))

    def _run(self, command: str, dataset: DataFrame, options: dict[str, Any]) -> dict[str, str]:
        request = self._request([{}]) | {"options": options}
        return Bridge.open(_session_of(dataset)).run(command, request, dataset)

    def _fit(self, dataset: DataFrame) -> M:
        (model,) = self._fit_all(dataset, [{}])
        return model

    def _fit_all(self, dataset: DataFrame, maps: Sequence[ParamMap]) -> list[M]:
        bridge = Bridge.open(_session_of(dataset))
        splitting = [name for name in dataset.columns if _SPLITTING.fullmatch(name)]
        fitted = bridge.fit(self._request(maps), dataset.drop(*splitting) if splitting else dataset)
        models = []
        for (java, result), extra in zip(fitted, maps, strict=True):
            model = self._create_model(java)._resetUid(self.uid)
            model._rows = dataset
            models.append(self._copyValues(model, extra))
            model._conclude(result, with_notes=len(maps) == 1)
        return models

    def _request(self, maps: Sequence[ParamMap]) -> dict[str, Any]:
        def named(values: ParamMap) -> dict[str, Any]:
            own = {one: value for one, value in values.items() if one.parent == self.uid}
            return {one.name: one.typeConverter(value) for one, value in own.items()}

        return {
            "class": self._java_class,
            "uid": self.uid,
            "params": named(self._paramMap),
            "paramMaps": [named(extra) for extra in maps],
        }

    def _create_model(self, java_model: Any) -> M:
        return self._model_class(java_model)


class _Together(Iterator[tuple[int, M]]):
    """Fits all the models when the first is asked for. Threads may share it."""

    def __init__(self, estimator: Estimator[M], rows: DataFrame, maps: Sequence[ParamMap]) -> None:
        self._lock = threading.Lock()
        self._failure: BaseException | None = None

        def fitted() -> Iterator[tuple[int, M]]:
            yield from enumerate(estimator._fit_all(rows, maps) if maps else [])

        self._models = fitted()

    def __next__(self) -> tuple[int, M]:
        with self._lock:
            if self._failure is None:
                try:
                    return next(self._models)
                except BaseException as failure:
                    self._failure = failure
            raise self._failure


class Model(Stage, JavaModel, Generic[Summary]):
    _summary_class: type[Summary]

    #: The rows of the fit, from which a Connect server can make the summary again.
    _rows: DataFrame | None = None

    def __init__(self, java_model: Any = None) -> None:
        super().__init__()  # Whichever base comes next, it takes no argument.
        self._java_obj = java_model

    @property
    def coefficients(self) -> Vector:
        """The weights of a linear model with one output."""
        weights: Vector = attribute(self, "coefficients")
        return weights

    @property
    def intercept(self) -> float:
        """The intercept of a linear model with one output."""
        return float(attribute(self, "intercept"))

    @property
    def coefficientFrame(self) -> "pandas.DataFrame":
        """The features' names and their weights, as in ``coefficients.csv``."""
        return frame(attribute(self, "coefficientsCsv"))

    def toSql(self, dialect: str = "spark", table: str = "data", keep: Sequence[str] = ()) -> str:
        """One SELECT that scores a table's rows as this stage does, beside the columns to keep.

        The dialect is ``spark``, ``duckdb`` or ``postgresql``.
        """
        kept = [keep] if isinstance(keep, str) else list(keep)
        return self._exported(dialect=dialect, table=table, keep=kept)

    def toOnnx(self) -> bytes:
        """The bytes of an ONNX file that scores rows as this stage does."""
        return base64.b64decode(self._exported())

    def _exported(self, **request: Any) -> str:
        return str(attribute(self, "exported", json.dumps(request | {"params": self._scoring()})))

    def _evaluated(self, kind: Callable[[Any], Found], dataset: DataFrame) -> Found:
        params = json.dumps(self._scoring())
        return kind(attribute(self, "evaluate", params, dataset))._of(self, params, dataset)

    def _scoring(self) -> dict[str, Any]:
        """The parameters of scoring as they stand now, which may differ from those of the fit."""
        return {
            name: self.getOrDefault(name) if self.isSet(name) else None
            for name in filter(self.hasParam, _OF_SCORING)
        }

    @property
    def hasSummary(self) -> bool:
        """False once the model has been saved and loaded."""
        return self._rows is not None if is_remote() else bool(self._call_java("hasSummary"))

    @property
    def summary(self) -> Summary:
        """How the fit went, with its metrics on the training rows."""
        if not self.hasSummary:
            raise RuntimeError("A model that was loaded has no training summary.")
        summary: Summary = self._summary_as(self._summary_type())
        return summary

    def _summary_type(self) -> type[Summary]:
        return self._summary_class

    def _summary_as(self, kind: type[Any]) -> Any:
        if not is_remote():
            return kind(self._call_java("summary"))
        summary = kind(f"{self._java_obj}.summary")
        if not isinstance(self._java_obj, str):  # From 4.1 on, the server may drop the summary.
            model: Any = self._java_obj
            model.add_ref()
            summary._remote_model_obj, summary._summary_dataset = model, self._rows
        return summary

    def _conclude(self, result: dict[str, Any], with_notes: bool) -> None:
        """Takes a search's choice, and repeats Java's log, which a notebook does not see."""
        if chosen := result.get("selected"):
            self._set(regParam=chosen["lambda"], elasticNetParam=chosen["l1Ratio"])
        # Only with named columns does a fit decide things that the user did not ask for.
        named = "label" in result["options"]
        if strengths := result["options"].get("strength"):
            self._set(strengths=strengths)
        elif named and not self.isSet("regParam"):
            self._set(regParam=result["options"].get("l2", 0))
        if scale := result["options"].get("penalty-scale"):
            self._set(penaltyScale=scale)
        if named and not self.isSet("standardization"):
            self._set(standardization=False)
        level = logging.WARNING if with_notes and named else logging.INFO
        for note in result["notes"]:
            _LOG.log(level, "%s", note)
        if result["advice"]:
            warnings.warn(result["advice"], ConvergenceWarning, stacklevel=5)

    def _as_mllib(self, kind: type[Theirs], method: str) -> Theirs:
        model = kind(reference(attribute(self, method)))._resetUid(self.uid)
        shared = [one for one in self._paramMap if model.hasParam(one.name) and one.name != "loss"]
        return model._set(**{one.name: self._paramMap[one] for one in shared})

    def _call_java(self, name: str, *args: Any) -> Any:
        with translated():
            return super()._call_java(name, *args)

    def _transform(self, dataset: DataFrame) -> DataFrame:
        with translated():
            return super()._transform(dataset)


def _session_of(dataset: DataFrame) -> SparkSession:
    if not isinstance(dataset, DataFrame):
        raise TypeError(
            f"The rows must be a Spark DataFrame, not {type(dataset).__module__}."
            f"{type(dataset).__name__}. Make one with spark.createDataFrame."
        )
    return dataset.sparkSession
