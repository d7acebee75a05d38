package dev.stillpoint.cluster.spark;

import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rpc.IsolatedThreadSafeRpcEndpoint;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.RpcTimeout;
import org.apache.spark.rpc.netty.NettyRpcEnv;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.TempLocalBlockId;
import org.apache.spark.util.RpcUtils;
import scala.PartialFunction;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.DurationConverters;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * Every use of Spark core's private API. Its RPC runs over the connection that each executor
 * already has to the driver, and so inherits authentication and encryption.
 */
public final class SparkInternals {
  private SparkInternals() {}

  /**
   * Opens an endpoint on the driver.
   *
   * @param receiver gets each message, in order and on one thread, with the means to answer it from
   *     any thread
   * @return what closes the endpoint
   */
  public static Runnable listen(
      SparkContext spark, String name, BiConsumer<byte[], Consumer<byte[]>> receiver) {
    RpcEnv env = spark.env().rpcEnv();
    RpcEndpointRef endpoint = env.setupEndpoint(name, new Endpoint(env, receiver));
    return () -> env.stop(endpoint);
  }

  /** The heap of each executor, in bytes. */
  public static long executorMemory(SparkContext spark) {
    return (long) spark.executorMemory() << 20;
  }

  /** How many tasks the present executors can run at once; 0 before the first has come. */
  public static int slots(SparkContext spark) {
    return spark.maxNumConcurrentTasks(spark.resourceProfileManager().defaultResourceProfile());
  }

  /** Whether the executor is being decommissioned, and only waits for its tasks to end. */
  public static boolean isLeaving(SparkContext spark, String executor) {
    return spark.taskScheduler().getExecutorDecommissionState(executor).isDefined();
  }

  /** Whether there is a shuffle anywhere in the lineage. */
  static boolean hasShuffle(RDD<?> rdd) {
    return rdd.getNarrowAncestors().exists(SparkInternals::readsShuffle) || readsShuffle(rdd);
  }

  private static boolean readsShuffle(RDD<?> rdd) {
    return rdd.dependencies().exists(ShuffleDependency.class::isInstance);
  }

  static void addBytesRead(TaskContext task, long bytes) {
    task.taskMetrics().inputMetrics().incBytesRead(bytes);
  }

  /** Spark puts the exact figure in its place when the task ends. */
  static void addCpuTime(TaskContext task, long nanos) {
    task.taskMetrics().setExecutorCpuTime(task.taskMetrics().executorCpuTime() + nanos);
  }

  /** The bytes that this executor may spend on cached data. */
  public static long storageBytes() {
    return SparkEnv.get().memoryManager().maxOnHeapStorageMemory();
  }

  /** What the executors that have registered can cache together. */
  public static long storageBytes(SparkContext spark) {
    return CollectionConverters.asJava(spark.env().blockManager().master().getMemoryStatus())
        .entrySet()
        .stream()
        .filter(each -> spark.isLocal() || !each.getKey().isDriver())
        .mapToLong(each -> (Long) each.getValue()._1())
        .sum();
  }

  /**
   * Takes room from this JVM's cache if it can, which may move blocks to disk. Returns what gives
   * it back.
   */
  public static Runnable reserveStorage(long bytes) {
    var memory = SparkEnv.get().memoryManager();
    AtomicBoolean held =
        new AtomicBoolean(
            bytes > 0
                && memory.acquireStorageMemory(
                    new TempLocalBlockId(UUID.randomUUID()), bytes, MemoryMode.ON_HEAP));
    return () -> {
      if (held.getAndSet(false)) {
        memory.releaseStorageMemory(bytes, MemoryMode.ON_HEAP);
      }
    };
  }

  public static long freeStorageBytes() {
    return storageBytes() - SparkEnv.get().memoryManager().onHeapStorageMemoryUsed();
  }

  /** A path that is not yet taken, in this executor's local folders. */
  public static Path newLocalFile() {
    return SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2().toPath();
  }

  public static boolean isInMemoryHere(int rddId, int partition) {
    var status = SparkEnv.get().blockManager().getStatus(new RDDBlockId(rddId, partition));
    return status.isDefined() && status.get().memSize() > 0;
  }

  /** Whether this executor has the partition, in memory or on disk. */
  public static boolean isCachedHere(int rddId, int partition) {
    return SparkEnv.get().blockManager().getStatus(new RDDBlockId(rddId, partition)).isDefined();
  }

  /** Removes a partition from this executor's cache. The task must have read it to its end. */
  static void dropHere(int rddId, int partition) {
    if (isCachedHere(rddId, partition)) {
      SparkEnv.get().blockManager().removeBlock(new RDDBlockId(rddId, partition), true);
    }
  }

  /** A task's connection to an endpoint on the driver. */
  public static final class Connection implements AutoCloseable {
    private static final ClassTag<byte[]> BYTES = ClassTag.apply(byte[].class);

    private final RpcEndpointRef driver;
    private final RpcTimeout timeout;
    private final Future<?> earlierTimer;

    public Connection(String name, Duration limit) {
      NettyRpcEnv env = (NettyRpcEnv) SparkEnv.get().rpcEnv();
      driver = RpcUtils.makeDriverRef(name, SparkEnv.get().conf(), env);
      timeout = new RpcTimeout(DurationConverters.toScala(limit), TimeLimit.PROPERTY);
      // Each call sets a timer, which wakes the timer's thread unless an earlier one is pending.
      earlierTimer = env.timeoutScheduler().scheduleAtFixedRate(() -> {}, 10, 10, TimeUnit.SECONDS);
    }

    public void send(byte[] message) {
      driver.send(message);
    }

    public byte[] ask(byte[] message) {
      return driver.askSync(message, timeout, BYTES);
    }

    @Override
    public void close() {
      earlierTimer.cancel(false);
    }
  }

  private record Endpoint(RpcEnv rpcEnv, BiConsumer<byte[], Consumer<byte[]>> receiver)
      implements IsolatedThreadSafeRpcEndpoint {
    @Override
    public PartialFunction<Object, BoxedUnit> receive() {
      return new Handler(receiver, unheard -> {});
    }

    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
      return new Handler(receiver, call::reply);
    }
  }

  private record Handler(BiConsumer<byte[], Consumer<byte[]>> receiver, Consumer<byte[]> answer)
      implements PartialFunction<Object, BoxedUnit> {
    @Override
    public boolean isDefinedAt(Object message) {
      return message instanceof byte[];
    }

    @Override
    public BoxedUnit apply(Object message) {
      receiver.accept((byte[]) message, answer);
      return BoxedUnit.UNIT;
    }
  }
}
