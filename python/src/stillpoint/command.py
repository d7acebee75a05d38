"""The ``stillpoint`` command: the project's launcher, on the Spark that PySpark holds."""

import os
import sys
from pathlib import Path

import pyspark

from stillpoint.jar import HOME


def main() -> None:
    environment = dict(os.environ)
    if not environment.get("SPARK_HOME"):
        environment["SPARK_HOME"] = str(Path(pyspark.__file__).parent)
    launcher = HOME / "submit-scripts" / "stillpoint"
    os.execvpe("bash", ["bash", str(launcher), *sys.argv[1:]], environment)
