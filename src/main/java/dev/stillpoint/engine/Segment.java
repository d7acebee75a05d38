package dev.stillpoint.engine;

import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.parallel.Packet;
import dev.stillpoint.spark.Jobs;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/** A stretch of rounds served by the resident tasks of one job. */
final class Segment {
  /** The segment cannot go on; another may. The message names what was lost. */
  static final class LostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LostException(String what) {
      super(what);
    }
  }

  /** How long tasks get to end by themselves before their job is cancelled. */
  static final Duration LEAVING = Duration.ofSeconds(2);

  private static final Duration NOTE_AFTER = Duration.ofSeconds(30);

  // How long to wait for one more task, when those that have joined
  private static final Duration IF_THEY_HAVE_ALL = Duration.ofMillis(50);
  private static final Duration IF_THEY_MUST_FETCH = Duration.ofSeconds(1);
  private static final Duration IF_THEY_LACK_MEMORY = Duration.ofSeconds(5);

  /** Tasks beyond the slots wait for late executors, but each costs a moment at the end. */
  private static final int SPARE_TASKS = 64;

  final SparkJob job;

  private final List<CachedShards> data;
  private final Consumer<String> notes;
  private final Crew crew;
  private final Duration timeout;
  private final int expectedTasks;
  private final long[] bytes;
  private final int[] starts;
  private final int[] places;
  private final Packet[][] replies;
  private List<Member> members = List.of();
  private int[] owners;
  private volatile long workingSince;

  Segment(List<CachedShards> data, WorkerFactory workers, Consumer<String> notes) {
    this.data = data;
    this.notes = notes;
    bytes =
        data.stream().flatMap(set -> set.infos().stream()).mapToLong(ShardInfo::bytes).toArray();
    starts = new int[data.size() + 1];
    replies = new Packet[data.size()][];
    for (int set = 0; set < data.size(); set++) {
      replies[set] = new Packet[data.get(set).infos().size()];
      starts[set + 1] = starts[set] + replies[set].length;
    }
    places = new int[bytes.length];
    owners = new int[bytes.length];
    Arrays.fill(owners, Placement.NOBODY);

    SparkContext spark = data.get(0).rdd().context();
    SparkJob.checkRunning(spark);
    timeout = Jobs.timeout(spark);
    int slots = spark.defaultParallelism();
    int widest = data.stream().mapToInt(set -> set.infos().size()).max().orElseThrow();
    int tasks = Math.min(widest, slots + SPARE_TASKS);
    expectedTasks = Math.min(tasks, slots);
    crew = Crew.open(spark);
    try {
      ResidentRdd rdd = new ResidentRdd(data, workers, crew.name, tasks);
      List<Integer> all = IntStream.range(0, tasks).boxed().toList();
      job = SparkJob.submit(rdd, all, none -> 0, (task, none) -> {});
    } catch (RuntimeException e) {
      crew.close();
      throw e;
    }
    job.whenEnded(crew::close);
  }

  /** Waits until enough tasks have joined, and returns the nanoseconds spent after the first. */
  long gather() {
    await(() -> !crew.members().isEmpty());
    long firstJoined = System.nanoTime();
    while (true) {
      List<Member> joined = crew.members();
      boolean fits = place(joined);
      Duration patience =
          !fits ? IF_THEY_LACK_MEMORY : cacheAll(joined) ? IF_THEY_HAVE_ALL : IF_THEY_MUST_FETCH;
      long deadline = System.nanoTime() + patience.toNanos();
      BooleanSupplier more = () -> crew.members().size() > joined.size();
      while (joined.size() < expectedTasks
          && !more.getAsBoolean()
          && System.nanoTime() < deadline) {
        crew.news.sleepUnless(more, deadline - System.nanoTime());
        check();
      }
      if (!more.getAsBoolean()) {
        if (!fits) {
          throw CannotStayException.tooLarge(data, greetings(joined));
        }
        workingSince = System.nanoTime();
        return workingSince - firstJoined;
      }
    }
  }

  Packet[] round(int dataSet, @Nullable Packet[] requests) {
    check();
    if (crew.members().size() > members.size()) {
      place(crew.members());
    }
    int first = starts[dataSet];
    for (Member member : members) {
      member.order.clear();
    }
    for (int i = 0; i < requests.length; i++) {
      Packet request = requests[i];
      if (request != null) {
        places[first + i] = members.get(owners[first + i]).order.ask(first + i, request);
      }
    }
    for (Packet[] old : replies) {
      Arrays.fill(old, null);
    }
    serveOrders();
    for (int i = 0; i < requests.length; i++) {
      if (requests[i] != null) {
        List<Packet> answer = members.get(owners[first + i]).answer();
        checkStatus(answer.get(0));
        replies[dataSet][i] = answer.get(places[first + i]);
      }
    }
    return replies[dataSet];
  }

  /** How long the tasks have been at work. */
  Duration age() {
    long since = workingSince;
    return since == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
  }

  boolean hasEnded() {
    return crew.isDismissed();
  }

  /** Lets the tasks end, so that the job counts as a success. Does not wait. */
  void end() {
    if (!hasEnded()) {
      crew.dismiss();
      CompletableFuture.delayedExecutor(LEAVING.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(job::cancel);
    }
  }

  /** Kills the tasks. */
  void abort() {
    job.cancel();
    crew.dismiss();
  }

  private boolean place(List<Member> joined) {
    int[] placed = Placement.owners(bytes, starts, greetings(joined), owners);
    members = joined;
    if (placed == null) {
      return false;
    }
    for (int shard = 0; shard < placed.length; shard++) {
      if (owners[shard] != Placement.NOBODY) {
        members.get(owners[shard]).order.keep(shard, false);
      }
      members.get(placed[shard]).order.keep(shard, true);
    }
    owners = placed;
    return true;
  }

  private boolean cacheAll(List<Member> joined) {
    BitSet cached = new BitSet();
    joined.forEach(member -> cached.or(member.greeting.cached()));
    return cached.cardinality() == bytes.length;
  }

  private static List<Greeting> greetings(List<Member> joined) {
    return joined.stream().map(member -> member.greeting).toList();
  }

  /** In one JVM this thread works in place of one task, so no more cores are busy than slots. */
  private void serveOrders() {
    int busy = 0;
    for (Member member : members) {
      busy += member.order.isEmpty() ? 0 : 1;
    }
    crew.expectAnswers(busy);
    LocalMember own = null;
    for (Member member : members) {
      if (member.order.isEmpty()) {
        member.rest();
      } else if (own == null && member instanceof LocalMember local && !local.order.movesShards()) {
        own = local;
      } else {
        member.post();
      }
    }
    if (own != null) {
      own.serve();
      for (Member member : members) {
        if (member instanceof LocalMember local && !local.order.movesShards()) {
          local.serveIfPosted();
        }
      }
      Signal.spinUntil(crew::allAnswered);
    }
    await(crew::allAnswered);
  }

  private void await(BooleanSupplier condition) {
    long start = System.nanoTime();
    boolean noted = false;
    while (!condition.getAsBoolean()) {
      check();
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (members.isEmpty()) {
        job.checkStarved(notes);
      } else if (waited.compareTo(timeout) > 0) {
        throw new LostException(
            "touch with a task, which was silent for "
                + waited.toSeconds()
                + " s (see "
                + Jobs.TIMEOUT
                + ")");
      } else if (!noted && waited.compareTo(NOTE_AFTER) > 0) {
        noted = true;
        notes.accept(
            "Still waiting for a task. If its executor has hung, Spark gives it up after"
                + " spark.network.timeout.");
      }
      crew.news.sleepUnless(condition, SparkJob.POLL.toNanos());
    }
  }

  private void check() {
    SparkJob.checkInterrupt();
    // Spark ends a cancelled job before it reports the tasks, so look at them in the other order.
    String loss = crew.loss();
    boolean ended = hasEnded();
    job.checkFinalFailure();
    if (loss != null || ended) {
      throw new LostException(loss != null ? loss : "the resident job: " + job.failureText());
    }
  }

  private static void checkStatus(Packet status) {
    if (Status.isOutOfMemory(status)) {
      throw new CannotStayException(
          "An executor ran out of memory with all its partitions at work; give it more.", false);
    }
    Status.check(status);
  }
}
