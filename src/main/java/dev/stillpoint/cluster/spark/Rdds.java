package dev.stillpoint.cluster.spark;

import java.io.Closeable;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.spark.Partition;
import org.apache.spark.Partitioner;
import org.apache.spark.SerializableWritable;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function2;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.util.LongAccumulator;
import org.apache.spark.util.TaskCompletionListener;
import scala.Enumeration;
import scala.Option;
import scala.collection.Iterator;
import scala.math.Ordering;

/**
 * Spark's operations on RDDs, such that they work under any serializer (see {@link Parcel}), and
 * never wait for ever (see {@link Jobs}).
 */
public final class Rdds {
  private Rdds() {}

  public static <T> JavaRDD<T> of(JavaSparkContext spark, List<T> elements, int partitions) {
    return spark
        .parallelize(elements.stream().map(Parcel::wrap).toList(), partitions)
        .map(
            parcel -> {
              Compilation.beginIfAsked();
              return Parcel.unwrap(parcel);
            });
  }

  public static <T> List<T> collect(JavaRDD<T> rdd) {
    return unwrap(Jobs.run(rdd.context(), wrap(rdd)::collect));
  }

  /** The elements of each of some partitions. */
  public static <T> List<List<T>> collect(JavaRDD<T> rdd, int[] partitions) {
    return Arrays.stream(Jobs.run(rdd.context(), () -> wrap(rdd).collectPartitions(partitions)))
        .map(Rdds::unwrap)
        .toList();
  }

  public static <T> Optional<T> first(JavaRDD<T> rdd) {
    return unwrap(Jobs.run(rdd.context(), () -> wrap(rdd).take(1))).stream().findFirst();
  }

  /** Merges one element or more in any order, many of them on the executors. */
  public static <T> T reduce(JavaRDD<T> rdd, Function2<T, T, T> merge) {
    return Parcel.unwrap(
        Jobs.run(
            rdd.context(),
            () ->
                wrap(rdd)
                    .treeReduce(
                        (a, b) -> Parcel.wrap(merge.call(Parcel.unwrap(a), Parcel.unwrap(b))))));
  }

  /** Sends each pair to the partition of its key, and there sorts them by key if asked to. */
  public static <K extends Comparable<K>, V> JavaPairRDD<K, V> shuffle(
      JavaPairRDD<K, V> pairs, Partitioner partitioner, boolean sorted) {
    var shuffled =
        new ShuffledRDD<K, V, V>(
                watched(pairs.rdd()),
                partitioner,
                pairs.kClassTag(),
                pairs.vClassTag(),
                pairs.vClassTag())
            .setSerializer(new JavaSerializer(pairs.context().getConf()));
    if (sorted) {
      shuffled.setKeyOrdering(Ordering.comparatorToOrdering(Comparator.<K>naturalOrder()));
    }
    return JavaPairRDD.fromRDD(shuffled, pairs.kClassTag(), pairs.vClassTag());
  }

  /** One value for each partition, made from its number and its elements. */
  public static <T, R> JavaRDD<R> perPartition(
      JavaRDD<T> rdd, Function2<Integer, java.util.Iterator<T>, R> make) {
    return rdd.mapPartitionsWithIndex((p, part) -> List.of(make.call(p, part)).iterator(), false);
  }

  /**
   * Makes partition p out of the partitions {@code parents[p]}, with no shuffle. It runs where the
   * first of them is cached. Several may name the same parent.
   */
  public static <T> JavaRDD<T> gather(JavaRDD<T> rdd, int[][] parents) {
    Option<PartitionCoalescer> groups = Option.apply(new Groups(parents));
    return rdd.rdd().coalesce(parents.length, false, groups, null).toJavaRDD();
  }

  /** In a task, has a resource closed when the task ends. */
  public static <T extends Closeable> T closeWithTask(T resource) {
    TaskCompletionListener close = ended -> IOUtils.closeQuietly(resource);
    TaskContext.get().addTaskCompletionListener(close);
    return resource;
  }

  /** Has the stage that computes this RDD watched for {@link HungTasks}. */
  public static <T> RDD<T> watched(RDD<T> rdd) {
    return rdd.setName(HungTasks.WATCHED);
  }

  /** Whether Spark expects the same rows in the same order each time; not so after a shuffle. */
  public static boolean keepsOrder(RDD<?> rdd) {
    return rdd.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE());
  }

  /**
   * Tells Spark that a partition is the same each time it is computed. Where Spark doubts that, as
   * after a round-robin shuffle of an RDD, it aborts a job rather than compute a part again.
   *
   * @param checked must itself fail on a partition that has changed
   */
  public static <T> JavaRDD<T> determinate(JavaRDD<T> checked) {
    return new View<>(checked.rdd()) {
      private static final long serialVersionUID = 1L;

      @Override
      public Enumeration.Value getOutputDeterministicLevel() {
        return DeterministicLevel.DETERMINATE();
      }
    }.toJavaRDD();
  }

  /** Marks the rows of the caller's own query, for which a task may wait as long as it must. */
  public static <T> RDD<T> foreign(RDD<T> rows) {
    LongAccumulator marker = rows.context().longAccumulator(HungTasks.FOREIGN);
    return new View<>(rows) {
      private static final long serialVersionUID = 1L;

      @Override
      public Iterator<T> compute(Partition partition, TaskContext context) {
        marker.add(1L);
        return super.compute(partition, context);
      }
    };
  }

  private static <T> JavaRDD<SerializableWritable<Parcel<T>>> wrap(JavaRDD<T> rdd) {
    return watched(rdd.map(Parcel::wrap).rdd()).toJavaRDD();
  }

  private static <T> List<T> unwrap(List<SerializableWritable<Parcel<T>>> wrapped) {
    return wrapped.stream().map(Parcel::unwrap).toList();
  }

  /** Another RDD's partitions as they are. */
  private static class View<T> extends RDD<T> {
    private static final long serialVersionUID = 1L;

    View(RDD<T> parent) {
      super(parent, parent.elementClassTag());
    }

    @Override
    public Partition[] getPartitions() {
      return firstParent(elementClassTag()).partitions();
    }

    @Override
    public Iterator<T> compute(Partition partition, TaskContext context) {
      return firstParent(elementClassTag()).iterator(partition, context);
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record Groups(int[][] parents) implements PartitionCoalescer, Serializable {
    @Override
    public PartitionGroup[] coalesce(int count, RDD<?> rdd) {
      PartitionGroup[] groups = new PartitionGroup[count];
      for (int p = 0; p < count; p++) {
        groups[p] = new PartitionGroup(Option.empty());
        for (int parent : parents[p]) {
          groups[p].partitions().addOne(rdd.partitions()[parent]);
        }
      }
      return groups;
    }
  }
}
