"""Puts the jar and the launcher into the package, laid out as in the release archive."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HOME = "src/stillpoint/home"


class BundleJar(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if Path(self.root, HOME).is_dir():  # A source distribution brings them along.
            return
        if version == "editable":
            raise RuntimeError("The jar goes inside the package, so install it without -e.")
        checkout = Path(self.root).parent
        files = {
            "lib/stillpoint.jar": Path(os.environ.get("STILLPOINT_JAR") or build_jar(checkout)),
            "conf/log4j2.properties": checkout / "conf/log4j2.properties",
            "submit-scripts/stillpoint": checkout / "submit-scripts/stillpoint",
        }
        for name, source in files.items():
            build_data["force_include"][str(source.resolve())] = f"{HOME}/{name}"


def build_jar(checkout: Path) -> Path:
    maven = shutil.which("mvn")
    if maven is None:
        raise RuntimeError(
            "Building from source needs a JDK 17 or later and Maven (mvn). A wheel needs no Maven."
        )
    options = ["--batch-mode", "--quiet", "-Dmaven.test.skip=true", "-Dassembly.skipAssembly=true"]
    subprocess.run([maven, *options, "package"], cwd=checkout, check=True)
    return checkout / "target/stillpoint.jar"
