"""What Stillpoint raises, and the translation from what the JVM throws."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.errors import IllegalArgumentException, PySparkException

#: How the names of the JVM's exceptions end, where the caller is at fault.
_REFUSALS = (
    "InputException",
    "IllegalArgumentException",
    "IllegalStateException",
    "UnsupportedOperationException",
    "AnalysisException",
)


class InputError(IllegalArgumentException, ValueError):
    """The data or a parameter is at fault. The message says which, and what to do."""


class ClusterError(RuntimeError):
    """Spark or a file system failed."""


class MissingJarError(RuntimeError):
    """The session lacks Stillpoint's jar. The message has the line to add."""


class ConvergenceWarning(UserWarning):
    """A fit returned a model that is short of the optimum, or that has none."""


def thrown(error: Exception) -> tuple[str, str]:
    """The simple name of the JVM's exception behind an error, and its message without the trace."""
    java = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
    if java is not None:
        return java.getClass().getSimpleName(), java.getMessage() or ""
    message = error._message if isinstance(error, PySparkException) else str(error)
    # Connect puts the class of an exception that it does not know in front of the message.
    unknown = re.fullmatch(r"\([\w.]+\.(\w+)\) (.*)", message, re.DOTALL)
    return (unknown[1], unknown[2]) if unknown else (type(error).__name__, message)


@contextmanager
def translated() -> Iterator[None]:
    """Raises Stillpoint's refusals as one Python exception, with no Java trace."""
    try:
        yield
    except Exception as error:
        name, message = thrown(error)
        if name == "ClusterException":
            raise ClusterError(message) from None
        if name.endswith(_REFUSALS):
            raise InputError(message.removeprefix("requirement failed: ")) from None
        raise
