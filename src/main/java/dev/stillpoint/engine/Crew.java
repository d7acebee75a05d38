package dev.stillpoint.engine;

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
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.jspecify.annotations.Nullable;

/**
 * The resident tasks of one job: who has joined, who still owes an answer, and whether one was
 * lost. Tasks of any other job know another name, so their messages never arrive here.
 */
final class Crew extends SparkListener {
  private static final Map<String, Crew> IN_THIS_JVM = new ConcurrentHashMap<>();

  final String name = "stillpoint-" + UUID.randomUUID();

  /** Wakes the driver's thread on any news. */
  final Signal news = new Signal();

  private final SparkContext spark;
  private final Map<Long, Member> byTask = new ConcurrentHashMap<>();
  private final Map<Long, String> failedTasks = new HashMap<>();
  private final AtomicInteger owed = new AtomicInteger();
  private volatile List<Member> members = List.of();
  private volatile @Nullable String loss;
  private volatile boolean dismissed;
  private Runnable closeEndpoint = () -> {};

  private Crew(SparkContext spark) {
    this.spark = spark;
  }

  static Crew open(SparkContext spark) {
    Crew crew = new Crew(spark);
    crew.closeEndpoint = SparkInternals.listen(spark, crew.name, crew::receive);
    spark.addSparkListener(crew);
    IN_THIS_JVM.put(crew.name, crew);
    return crew;
  }

  /** The crew of that name, if its driver runs in this JVM. */
  static @Nullable Crew find(String name) {
    return IN_THIS_JVM.get(name);
  }

  /** In the order of joining. */
  List<Member> members() {
    return members;
  }

  LocalMember joinLocally(Greeting greeting, HeldShards shards) {
    LocalMember member = new LocalMember(greeting, this::answered, shards);
    join(member);
    return member;
  }

  void expectAnswers(int count) {
    owed.set(count);
  }

  boolean allAnswered() {
    return owed.get() == 0;
  }

  /** What happened to the first member that was lost, if one was. */
  @Nullable String loss() {
    return loss;
  }

  boolean isDismissed() {
    return dismissed;
  }

  /** Ends the tasks, and those that have yet to start. */
  synchronized void dismiss() {
    dismissed = true;
    members.forEach(Member::dismiss);
    news.wake();
  }

  /** Call when the job has ended. */
  void close() {
    dismiss();
    IN_THIS_JVM.remove(name);
    closeEndpoint.run();
    // Not on the scheduler's thread, which a stopping Spark interrupts: an interrupt at this point
    // leaves a listener queue half stopped, and Spark then waits for it for ever.
    Thread remover = new Thread(() -> spark.removeSparkListener(this), "stillpoint-leaving");
    remover.setDaemon(true);
    remover.start();
  }

  /** Spark reports here a task that failed or was killed, or whose executor died or fell silent. */
  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
    if (end.reason() instanceof TaskFailedReason reason) {
      long task = end.taskInfo().taskId();
      failedTasks.put(task, reason.toErrorString().lines().findFirst().orElse(""));
      checkAlive(task);
    }
  }

  private void receive(byte[] chunk, Consumer<byte[]> call) {
    if (byTask.get(ChunkReader.sender(chunk)) instanceof RemoteMember member) {
      member.receive(chunk, call);
    } else {
      Greeting greeting = Greeting.from(ChunkReader.all(new byte[][] {chunk}).get(0));
      join(new RemoteMember(greeting, this::answered, call));
    }
  }

  private synchronized void join(Member member) {
    if (dismissed) {
      member.dismiss();
      return;
    }
    List<Member> more = new ArrayList<>(members);
    more.add(member);
    byTask.put(member.greeting.task(), member);
    members = more;
    checkAlive(member.greeting.task());
    news.wake();
  }

  private void checkAlive(long task) {
    Member member = byTask.get(task);
    if (loss == null && member != null && failedTasks.containsKey(task)) {
      loss = "a task on executor " + member.greeting.executor() + ": " + failedTasks.get(task);
      news.wake();
    }
  }

  private void answered() {
    if (owed.decrementAndGet() == 0) {
      news.wake();
    }
  }
}
