"""One JVM serves every test, as a classic session and as a Connect server on the loopback."""

import gc
import os
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from pyspark.sql import SparkSession
from pyspark.sql.connect.session import SparkSession as ConnectSession

import stillpoint

CHECKOUT = Path(__file__).parents[2]

# PySpark looks at this variable on every call, to tell which kind of session it is in.
CONNECT_MODE = "SPARK_CONNECT_MODE_ENABLED"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def server_settings(port: int) -> dict[str, str]:
    return {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.ui.enabled": "false",
    }


def own_jar(folder: Path) -> str:
    """The manual's loss and step rule, built as it says."""
    sources = [CHECKOUT / f"src/test/java/com/example/{name}.java" for name in ("Cauchy", "Sign")]
    subprocess.run(["javac", "-cp", stillpoint.jar_path(), "-d", folder, *sources], check=True)
    subprocess.run(["jar", "cf", folder / "own.jar", "-C", folder, "com"], check=True)
    return str(folder / "own.jar")


@pytest.fixture(scope="session")
def classic(tmp_path_factory) -> Iterator[SparkSession]:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = server_settings(free_port()) | {
        "spark.jars": f"{stillpoint.jar_path()},{own_jar(tmp_path_factory.mktemp('own'))}",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.ui.showConsoleProgress": "false",
        # The tests are short, so start-up counts and peak speed does not.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseParallelGC",
    }
    session = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def _client(classic) -> Iterator[ConnectSession]:
    session = ConnectSession(
        f"sc://127.0.0.1:{classic.conf.get('spark.connect.grpc.binding.port')}"
    )
    os.environ.pop(CONNECT_MODE, None)
    session.conf.set("spark.connect.session.connectML.mlCache.memoryControl.maxInMemorySize", "8m")
    yield session
    session.client.release_session()
    session.client.close()


@pytest.fixture
def connect(_client, monkeypatch) -> ConnectSession:
    monkeypatch.setenv(CONNECT_MODE, "1")
    ConnectSession._set_default_and_active_session(_client)
    return _client


@pytest.fixture(autouse=True)
def _collect_between_tests() -> Iterator[None]:
    """PySpark frees a remote model by a call, which deadlocks if gRPC is in the middle of one."""
    gc.disable()
    yield
    gc.enable()
    gc.collect(0)


@pytest.fixture(params=["classic", pytest.param("connect", marks=pytest.mark.slow)])
def spark(request) -> SparkSession:
    """Each kind of session in turn. A quick run repeats only some tests through Connect."""
    return request.getfixturevalue(request.param)
