"""What to tell a user who names a parameter that a stage lacks."""

import difflib
import re
from collections.abc import Iterable

import stillpoint
from stillpoint.generated import COUNTERPARTS, REASONS
from stillpoint.parameter import Parameter


def no_parameter(stage: type, name: str) -> str:
    """The message, which has what was most likely meant: here, on another stage or as a method."""
    return f"{stage.__name__} has no parameter {name}.{_hint(stage, name)}"


def _parameters(stage: type) -> list[str]:
    return [name for name in dir(stage) if isinstance(getattr(stage, name, None), Parameter)]


def _hint(stage: type, name: str) -> str:
    own = _parameters(stage)
    # An estimator has the parameters of its model.
    others = {
        other: _parameters(getattr(stillpoint, other))
        for other in stillpoint.__all__
        if hasattr(getattr(stillpoint, other), "fit")
    }
    anywhere = [one for names in others.values() for one in names]
    option = _same(name, COUNTERPARTS | REASONS)
    meant = _same(name, own) or _same(name, anywhere) or COUNTERPARTS.get(option or "")
    if meant is None and option:
        return f" {REASONS[option]}"
    meant = meant or next(iter(difflib.get_close_matches(name, anywhere, 1, 0.75)), None)
    if meant is None:
        return " explainParams() lists those that it has."
    if meant.endswith("()"):
        return f" That is for the method {meant}."
    if meant.partition("=")[0] in own:
        return f" Did you mean {meant}?"
    owners = [other for other, names in others.items() if meant in names]
    # The nearest are this stage's search, or else those that search if this one does.
    searches = stage.__name__.endswith("CV")
    owners = (
        [other for other in owners if other.startswith(stage.__name__)]
        or [other for other in owners if other.endswith("CV") == searches]
        or owners
    )
    return f" {'It' if meant == name else meant} is a parameter of {' and '.join(owners)}."


def _same(name: str, names: Iterable[str]) -> str | None:
    """The one that differs at most in letter case, dashes and underscores."""

    def bare(text: str) -> str:
        return re.sub("[-_]", "", text).lower()

    return next((one for one in names if bare(one) == bare(name)), None)
