"""The stages under their Java names, which PySpark imports when it loads a saved pipeline."""

from stillpoint import *  # noqa: F403
