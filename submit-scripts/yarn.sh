#!/usr/bin/env bash
# Trains on YARN, with the driver in the cluster and a configuration file shipped to it:
#   submit-scripts/yarn.sh conf/cluster.conf hdfs:///data/clicks --out hdfs:///runs/clicks [options]
# If YARN restarts the driver, it resumes from its checkpoint. The script ends with the run's status.
set -euo pipefail
root=$(dirname "$0")/..
jar=$root/target/stillpoint.jar
[[ -f $jar ]] || jar=$root/lib/stillpoint.jar
config=${1:?must be a configuration file}

# The second master outranks one in the configuration file.
exec "$root/submit-scripts/cluster-mode" yarn \
  --driver-memory "${DRIVER_MEMORY:-4g}" --executor-memory "${EXECUTOR_MEMORY:-8g}" \
  --num-executors "${EXECUTORS:-8}" --executor-cores "${EXECUTOR_CORES:-4}" \
  --files "$config" \
  "$jar" train --config "$(basename "$config")" --master yarn "${@:2}"
