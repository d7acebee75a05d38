package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.spark.Blocks;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.cluster.spark.TimeLimit;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/**
 * An RDD with no rows, whose tasks are the resident ones. They are all alike: each can get any
 * shard, from the cache or through its lineage, so whichever of them find a slot can do the work.
 */
final class ResidentRdd<S> extends RDD<Object> {
  private static final long serialVersionUID = 1L;

  private record Slot(int index) implements Partition {}

  private record Source<S>(RDD<S> rdd, Partition partition, int cacheId) implements Serializable {
    boolean isCachedHere() {
      return SparkInternals.isCachedHere(cacheId, partition.index());
    }
  }

  private final String registryName;
  private final int tasks;
  private final Workers<S> workers;
  private final List<Source<S>> sources;
  private final Duration timeout;

  ResidentRdd(Workload<S> work, String registryName, int tasks) {
    super(work.spark(), dependenciesOn(work, tasks), ClassTag.Any());
    this.registryName = registryName;
    this.tasks = tasks;
    workers = work.workers();
    List<Source<S>> all = new ArrayList<>();
    for (Workload.DataSet<S> set : work.data()) {
      RDD<S> rdd = set.rdd().rdd();
      set.rdd().partitions().forEach(each -> all.add(new Source<>(rdd, each, cacheId(rdd))));
    }
    sources = all;
    // Longer than the driver's own limit, which gives the better message.
    timeout = TimeLimit.of(context()).multipliedBy(2).plusMinutes(1);
    setName("Stillpoint resident tasks");
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, tasks).mapToObj(Slot::new).toArray(Partition[]::new);
  }

  @Override
  public Iterator<Object> compute(Partition slot, TaskContext context) {
    List<Integer> cached =
        IntStream.range(0, sources.size())
            .filter(shard -> sources.get(shard).isCachedHere())
            .boxed()
            .toList();
    Registration registration =
        new Registration(
            context.taskAttemptId(), Blocks.Address.here(), SparkInternals.storageBytes(), cached);
    Overflow overflow = Rdds.closeWithTask(new Overflow());
    HeldShards<S> shards =
        new HeldShards<>(
            sources.size(), shard -> fetch(sources.get(shard), context, overflow), workers);
    TaskRegistry registry = TaskRegistry.find(registryName);
    if (registry != null) {
      registry.joinLocally(registration, shards).run(context);
    } else {
      try (SparkInternals.Connection driver = new SparkInternals.Connection(registryName, timeout);
          ArrayRoute.Receiver receiver = new ArrayRoute.Receiver(registryName, shards)) {
        RemoteTask.run(driver, registration, receiver, context);
      }
    }
    shards.dropAll();
    return CollectionConverters.asScala(List.of().iterator());
  }

  private static <S> Iterator<S> fetch(Source<S> source, TaskContext context, Overflow overflow) {
    Iterator<S> rows = source.rdd().iterator(source.partition(), context);
    // Fetching can swallow the interrupt that kills a task.
    context.killTaskIfInterrupted();
    if (SparkInternals.isInMemoryHere(source.cacheId(), source.partition().index())) {
      return rows;
    }
    // Read to its end, the iterator lets go of what Spark holds for it.
    S shard = rows.next();
    rows.size();
    return CollectionConverters.asScala(List.of(overflow.keep(shard)).iterator());
  }

  /** The shards may be a mapped view of what is cached. */
  private static int cacheId(RDD<?> rdd) {
    return !rdd.getStorageLevel().isValid()
            && rdd.dependencies().size() == 1
            && rdd.dependencies().head() instanceof OneToOneDependency<?> parent
        ? cacheId(parent.rdd())
        : rdd.id();
  }

  private static <S> Seq<Dependency<?>> dependenciesOn(Workload<S> work, int tasks) {
    // Tasks that will fill every slot anyway should not wait for a particular one.
    boolean preferCached = tasks < SparkInternals.slots(work.spark());
    List<Dependency<?>> dependencies = new ArrayList<>();
    for (Workload.DataSet<S> set : work.data()) {
      dependencies.add(new Locality<>(set.rdd().rdd(), preferCached ? set.bytes().size() : 0));
    }
    return CollectionConverters.asScala(dependencies).toSeq();
  }

  /**
   * Makes Spark run the shuffles that lost shards need before it starts the tasks. The parent
   * partitions that it names only set where a task prefers to run.
   */
  private static final class Locality<S> extends NarrowDependency<S> {
    private static final long serialVersionUID = 1L;

    private final int placedTasks;

    Locality(RDD<S> parent, int placedTasks) {
      super(parent);
      this.placedTasks = placedTasks;
    }

    @Override
    public Seq<Object> getParents(int task) {
      List<Object> parents = task < placedTasks ? List.of(task) : List.of();
      return CollectionConverters.asScala(parents).toSeq();
    }
  }
}
