package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.cluster.spark.Subscribers;
import dev.stillpoint.rounds.Codec;
import dev.stillpoint.rounds.Packet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskFailedReason;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.jspecify.annotations.Nullable;

/**
 * The resident tasks of one job: who has joined, who still owes an answer, and whether one was
 * lost. Each job has an RPC endpoint of its own, so no message of another arrives here.
 */
final class TaskRegistry {
  private static final Map<String, TaskRegistry> IN_THIS_JVM = new ConcurrentHashMap<>();

  final String name = "stillpoint-" + UUID.randomUUID();

  /** Wakes the driver's thread when a task joins or is lost, or when all have answered. */
  final Signal changed = new Signal();

  private final Map<Long, ResidentTask> byTask = new ConcurrentHashMap<>();
  private final Map<Long, String> failedTasks = new HashMap<>();
  private final AtomicInteger pendingAnswers = new AtomicInteger();
  private volatile List<ResidentTask> tasks = List.of();
  private volatile @Nullable String loss;
  private volatile boolean dismissed;
  private Runnable closeEndpoint = () -> {};
  private Runnable unsubscribe = () -> {};

  private TaskRegistry() {}

  static TaskRegistry open(SparkContext spark) {
    TaskRegistry registry = new TaskRegistry();
    registry.closeEndpoint = SparkInternals.listen(spark, registry.name, registry::receive);
    registry.unsubscribe = Subscribers.add(spark, registry::observe);
    IN_THIS_JVM.put(registry.name, registry);
    return registry;
  }

  /** The registry of that name, if its driver runs in this JVM. */
  static @Nullable TaskRegistry find(String name) {
    return IN_THIS_JVM.get(name);
  }

  /** In the order of joining. */
  List<ResidentTask> tasks() {
    return tasks;
  }

  LocalTask joinLocally(Registration registration, HeldShards<?> shards) {
    LocalTask task = new LocalTask(registration, this::answered, shards);
    join(task);
    return task;
  }

  void expectAnswers(int count) {
    pendingAnswers.set(count);
  }

  boolean allAnswered() {
    return pendingAnswers.get() == 0;
  }

  /** What happened to the first task that was lost, if one was. */
  @Nullable String loss() {
    return loss;
  }

  boolean isDismissed() {
    return dismissed;
  }

  /** Ends the tasks, and those that have yet to start. */
  synchronized void dismiss() {
    dismissed = true;
    tasks.forEach(ResidentTask::dismiss);
    changed.wake();
  }

  /** Call when the job has ended. */
  void close() {
    dismiss();
    IN_THIS_JVM.remove(name);
    closeEndpoint.run();
    unsubscribe.run();
  }

  /** Spark reports here a task that failed or was killed, or whose executor died or fell silent. */
  private synchronized void observe(SparkListenerEvent event) {
    if (event instanceof SparkListenerTaskEnd end
        && end.reason() instanceof TaskFailedReason reason) {
      long id = end.taskInfo().taskId();
      failedTasks.put(id, reason.toErrorString().lines().findFirst().orElse(""));
      checkAlive(id);
    }
  }

  private void receive(byte[] fragment, Consumer<byte[]> call) {
    if (byTask.get(MessageReader.sender(fragment)) instanceof RemoteTask task) {
      task.receive(fragment, call);
    } else {
      Packet first = MessageReader.whole(fragment).get(0);
      Registration registration = Codec.read(Registration.class, first.reader());
      join(new RemoteTask(registration, this::answered, call));
    }
  }

  private synchronized void join(ResidentTask task) {
    if (dismissed) {
      task.dismiss();
      return;
    }
    List<ResidentTask> more = new ArrayList<>(tasks);
    more.add(task);
    byTask.put(task.registration.task(), task);
    tasks = more;
    checkAlive(task.registration.task());
    changed.wake();
  }

  private void checkAlive(long id) {
    ResidentTask task = byTask.get(id);
    if (loss == null && task != null && failedTasks.containsKey(id)) {
      loss = "a task on executor " + task.registration.executor() + ": " + failedTasks.get(id);
      changed.wake();
    }
  }

  private void answered() {
    if (pendingAnswers.decrementAndGet() == 0) {
      changed.wake();
    }
  }
}
