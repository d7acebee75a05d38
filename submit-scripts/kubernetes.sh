#!/usr/bin/env bash
# Trains on Kubernetes, with the driver in a pod, and ends with the run's status:
#   submit-scripts/kubernetes.sh k8s://https://API:443 IMAGE s3a://b/data --out s3a://b/run [options]
# IMAGE is a Spark 4 image with the unpacked archive in /opt/stillpoint, and the connector for the
# store. The service account "spark" must be allowed to create pods in NAMESPACE, and kubectl to
# read them. This script has NOT been run on a real cluster.
set -euo pipefail

exec "$(dirname "$0")/cluster-mode" "${1:?must be the URL of the API server}" \
  --name stillpoint --class dev.stillpoint.cli.Main \
  --driver-memory "${DRIVER_MEMORY:-4g}" --executor-memory "${EXECUTOR_MEMORY:-8g}" \
  --conf spark.executor.instances="${EXECUTORS:-8}" --conf spark.executor.cores="${EXECUTOR_CORES:-4}" \
  --conf spark.kubernetes.container.image="${2:?must be the image}" \
  --conf spark.kubernetes.authenticate.driver.serviceAccountName=spark \
  local:///opt/stillpoint/lib/stillpoint.jar train "${@:3}"
