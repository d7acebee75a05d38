#!/usr/bin/env bash
# Trains on YARN, with the driver in the cluster and a configuration file shipped to it:
#   submit-scripts/yarn.sh conf/cluster.conf hdfs:///data/clicks --out hdfs:///runs/clicks [options]
# If YARN restarts the driver, it resumes from its checkpoint. This script has NOT been run on YARN.
set -euo pipefail
root=$(dirname "$0")/..
jar=$root/target/stillpoint.jar
[[ -f $jar ]] || jar=$root/lib/stillpoint.jar
config=${1:?must be a configuration file}

# The second --master outranks one in the configuration file.
exec "${SPARK_HOME:?must name a Spark 4 installation}/bin/spark-submit" \
  --master yarn --deploy-mode cluster \
  --driver-memory 4g --num-executors 8 --executor-cores 4 --executor-memory 8g \
  --files "$config" \
  "$jar" train --config "$(basename "$config")" --master yarn "${@:2}"
