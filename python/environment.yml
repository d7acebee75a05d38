# What the tests and the checks need, for micromamba. Without it, pip installs the group "test" of
# pyproject.toml.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pyspark=4.1.2
  - grpcio
  - grpcio-status
  - googleapis-common-protos
  - zstandard
  - hatchling
  - ipython
  - mypy
  - onnx
  - onnxruntime
  - pip
  - postgresql
  - pytest
  - python-duckdb
  - ruff
