package dev.stillpoint.spark;

import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.Enumeration;
import scala.collection.Iterator;

/**
 * Tells Spark that a partition is the same each time it is computed. Where Spark doubts that, as
 * after a round-robin shuffle of an RDD, it aborts a job rather than compute a part again.
 */
public final class DeterminateRdd<T> extends RDD<T> {
  private static final long serialVersionUID = 1L;

  private DeterminateRdd(JavaRDD<T> checked) {
    super(checked.rdd(), checked.classTag());
  }

  /** The given RDD must itself fail on a partition that has changed. */
  public static <T> JavaRDD<T> of(JavaRDD<T> checked) {
    return new DeterminateRdd<>(checked).toJavaRDD();
  }

  @Override
  public Partition[] getPartitions() {
    return firstParent(elementClassTag()).partitions();
  }

  @Override
  public Iterator<T> compute(Partition partition, TaskContext context) {
    return firstParent(elementClassTag()).iterator(partition, context);
  }

  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    return DeterministicLevel.DETERMINATE();
  }
}
