#!/usr/bin/env bash
# Trains on Kubernetes, with the driver in a pod:
#   submit-scripts/kubernetes.sh k8s://https://API:443 IMAGE s3a://b/data --out s3a://b/run [options]
# IMAGE is a Spark 4 image with the unpacked archive in /opt/stillpoint, and the connector for the
# store. The service account "spark" must be allowed to create pods. This script has NOT been run.
set -euo pipefail

exec "${SPARK_HOME:?must name a Spark 4 installation}/bin/spark-submit" \
  --master "${1:?must be the URL of the API server}" --deploy-mode cluster \
  --name stillpoint --class dev.stillpoint.cli.Main \
  --driver-memory 4g --executor-memory 8g \
  --conf spark.executor.instances=8 --conf spark.executor.cores=4 \
  --conf spark.kubernetes.container.image="${2:?must be the image}" \
  --conf spark.kubernetes.authenticate.driver.serviceAccountName=spark \
  local:///opt/stillpoint/lib/stillpoint.jar train "${@:3}"
