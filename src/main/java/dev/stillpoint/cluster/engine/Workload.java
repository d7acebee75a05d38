package dev.stillpoint.cluster.engine;

import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;

/**
 * What both engines work on.
 *
 * @param packed whether the shards are packed rows, the only kind that {@link Overflow} can spill
 * @param notes receives sentences for the user
 */
record Workload<S>(
    List<DataSet<S>> data, Workers<S> workers, boolean packed, Consumer<String> notes) {
  /** An RDD with one shard in each partition, and the memory that each shard takes. */
  record DataSet<S>(JavaRDD<S> rdd, List<Long> bytes) {}

  SparkContext spark() {
    return data.get(0).rdd().context();
  }
}
