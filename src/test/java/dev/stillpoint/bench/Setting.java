package dev.stillpoint.bench;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** What a benchmark runs on. */
record Setting(String master, String workload, double l2) {
  /**
   * Starts Spark, and waits for its executors if they are other processes. Closing it stops Spark.
   */
  SparkSession spark() {
    SparkConf conf =
        new SparkConf()
            .setMaster(master)
            .setAppName("stillpoint-benchmark")
            .set("spark.ui.enabled", "false")
            .set("spark.executor.extraClassPath", System.getProperty("benchmark.classes", ""))
            .setIfMissing("spark.executor.extraJavaOptions", "-XX:+UseParallelGC");
    if (master.startsWith("local-cluster")) {
      conf.set("spark.executor.memory", master.replaceAll(".*,\\s*(\\d+)]", "$1m"));
    }
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
    // The list includes the driver.
    while (!isLocal()
        && spark.sparkContext().statusTracker().getExecutorInfos().length <= executors()
        && System.nanoTime() < deadline) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
    return spark;
  }

  /** A standalone cluster has as many as the system property benchmark.executors says, or two. */
  private int executors() {
    return master.startsWith("local-cluster")
        ? Integer.parseInt(master.replaceAll(".*\\[\\s*(\\d+).*", "$1"))
        : Integer.getInteger("benchmark.executors", 2);
  }

  boolean isLocal() {
    return master.matches("local(\\[.*)?");
  }

  /** The targets are for one machine. Over a network, the target is to lead. */
  double target(double onOneMachine) {
    return master.startsWith("local") ? onOneMachine : 1;
  }

  Ours ours(SparkSession spark) {
    return new Ours(JavaSparkContext.fromSparkContext(spark.sparkContext()), workload, l2);
  }

  Setting with(String otherMaster, String otherWorkload) {
    return new Setting(otherMaster, otherWorkload, l2);
  }

  @Override
  public String toString() {
    return Workloads.label(workload) + " on " + master + ", l2 = " + l2;
  }
}
