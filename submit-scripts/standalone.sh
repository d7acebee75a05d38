#!/usr/bin/env bash
# Trains on a standalone cluster, with the driver on this machine:
#   submit-scripts/standalone.sh spark://MASTER:7077 DATA --out DIR [options]
# Every machine must be able to read DATA. This script has been run, on a cluster on one machine.
set -euo pipefail
root=$(dirname "$0")/..
jar=$root/target/stillpoint.jar
[[ -f $jar ]] || jar=$root/lib/stillpoint.jar

exec "${SPARK_HOME:?must name a Spark 4 installation}/bin/spark-submit" \
  --master "${1:?must be the URL of the master}" \
  --driver-memory "${DRIVER_MEMORY:-4g}" \
  --executor-memory "${EXECUTOR_MEMORY:-4g}" \
  "$jar" train "${@:2}"
