package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.allreduce.Peers;
import dev.stillpoint.cluster.allreduce.SliceDriver;
import dev.stillpoint.cluster.spark.Blocks;
import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.cluster.spark.RunningJob;
import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.cluster.spark.TimeLimit;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/** One Spark job of resident tasks, which serves rounds until it is ended or loses a task. */
final class ResidentJob {
  /** This job cannot go on; a new one may. The message names what was lost. */
  static final class LostException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    LostException(String what) {
      super(what);
    }
  }

  /** How long tasks get to end by themselves before their job is cancelled. */
  static final Duration GRACE_PERIOD = Duration.ofSeconds(2);

  private static final Duration NOTE_AFTER = Duration.ofSeconds(30);

  // How long to wait for one more task, by what those that have joined can do without it.
  private static final Duration IF_THEY_HAVE_ALL = Duration.ofMillis(50);
  private static final Duration IF_THEY_MUST_FETCH = Duration.ofSeconds(1);
  private static final Duration IF_THEY_LACK_MEMORY = Duration.ofSeconds(5);

  /** Tasks beyond the slots wait for late executors, but each costs a moment at the end. */
  private static final int SPARE_TASKS = 64;

  /** The terms that wait to be added in local mode take about so much at most. */
  private static final long WAVE_BYTES = Runtime.getRuntime().maxMemory() / 32;

  final RunningJob job;

  private final Workload<?> work;
  private final TaskRegistry registry;
  private final Duration timeout;
  private final int expectedTasks;
  private final long[] bytes;
  private final int[] starts;
  private final int[] places;
  private final Packet[][] replies;
  private final ArrayRoute route = new ArrayRoute();
  private final SliceDriver slices = new SliceDriver(this::askOwners);
  private List<ResidentTask> tasks = List.of();
  private List<RemoteTask> sliceOwners = List.of();
  private int[] owners;
  private volatile long workingSince;

  ResidentJob(Workload<?> work) {
    this.work = work;
    List<? extends Workload.DataSet<?>> data = work.data();
    bytes = data.stream().flatMap(set -> set.bytes().stream()).mapToLong(Long::longValue).toArray();
    starts = new int[data.size() + 1];
    replies = new Packet[data.size()][];
    for (int set = 0; set < data.size(); set++) {
      replies[set] = new Packet[data.get(set).bytes().size()];
      starts[set + 1] = starts[set] + replies[set].length;
    }
    places = new int[bytes.length];
    owners = new int[bytes.length];
    Arrays.fill(owners, Placement.NOBODY);

    SparkContext spark = work.spark();
    Jobs.checkRunning(spark);
    timeout = TimeLimit.of(spark);
    int slots = Math.max(1, SparkInternals.slots(spark));
    int widest = data.stream().mapToInt(set -> set.bytes().size()).max().orElseThrow();
    int count = Math.min(widest, slots + SPARE_TASKS);
    expectedTasks = Math.min(count, slots);
    registry = TaskRegistry.open(spark);
    try {
      job = RunningJob.submitResident(new ResidentRdd<>(work, registry.name, count));
    } catch (RuntimeException e) {
      registry.close();
      throw e;
    }
    job.whenEnded(registry::close);
  }

  /** Waits until enough tasks have joined, and returns the nanoseconds spent after the first. */
  long awaitTasks() {
    await(() -> !registry.tasks().isEmpty());
    long firstJoined = System.nanoTime();
    while (true) {
      List<ResidentTask> joined = registry.tasks();
      boolean fits = place(joined);
      Duration wait =
          !fits && !(mayOverflow() && cacheAll(joined))
              ? IF_THEY_LACK_MEMORY
              : cacheAll(joined) ? IF_THEY_HAVE_ALL : IF_THEY_MUST_FETCH;
      long deadline = System.nanoTime() + wait.toNanos();
      BooleanSupplier more = () -> registry.tasks().size() > joined.size();
      while (joined.size() < expectedTasks
          && !more.getAsBoolean()
          && System.nanoTime() < deadline) {
        registry.changed.sleepUnless(more, deadline - System.nanoTime());
        check();
      }
      if (!more.getAsBoolean()) {
        if (!fits && !mayOverflow()) {
          throw ResidencyException.tooLarge(work, registrations(joined));
        }
        workingSince = System.nanoTime();
        return workingSince - firstJoined;
      }
    }
  }

  Packet[] round(int dataSet, @Nullable Packet[] requests, SharedArrays sharedArrays) {
    check();
    if (registry.tasks().size() > tasks.size()) {
      place(registry.tasks());
    }
    int first = starts[dataSet];
    boolean wide = !sliceOwners.isEmpty() && ArrayRoute.isWide(sharedArrays, tasks.size());
    if (wide) {
      route.wide(sharedArrays, slices, peers(first, requests));
    } else if (!sliceOwners.isEmpty()) {
      route.inline(sharedArrays);
    }
    for (Packet[] old : replies) {
      Arrays.fill(old, null);
    }
    int wave = sliceOwners.isEmpty() ? localWave(requests.length, sharedArrays) : requests.length;
    for (int from = 0; from < requests.length; from += wave) {
      int to = Math.min(requests.length, from + wave);
      serve(first, requests, from, to, sharedArrays);
      if (from == 0 && !wide) {
        sharedArrays.zeroSums();
      }
      for (int i = from; i < to; i++) {
        if (requests[i] != null) {
          List<Packet> answer = tasks.get(owners[first + i]).answer();
          checkStatus(answer.get(0));
          int place = places[first + i];
          // The next wave would write over the reply.
          replies[dataSet][i] =
              to < requests.length ? answer.set(place, new Packet()) : answer.get(place);
          sharedArrays.merge(answer.get(place + 1));
        }
      }
    }
    if (wide) {
      slices.sum(sharedArrays);
    }
    return replies[dataSet];
  }

  /** How many shards answer at a time in local mode, where all their terms wait in one heap. */
  private int localWave(int shards, SharedArrays sharedArrays) {
    long fitting = WAVE_BYTES * shards / Math.max(1, sharedArrays.termBytes());
    return fitting >= shards ? shards : (int) Math.max(1, fitting / tasks.size()) * tasks.size();
  }

  /** Has the tasks answer a range of the requests, the first of all being for this shard. */
  private void serve(
      int first, @Nullable Packet[] requests, int from, int to, SharedArrays sharedArrays) {
    for (ResidentTask task : tasks) {
      task.order.clear(route, sharedArrays);
    }
    for (int i = from; i < to; i++) {
      Packet request = requests[i];
      if (request != null) {
        places[first + i] = tasks.get(owners[first + i]).order.ask(first + i, request);
      }
    }
    serveOrders();
  }

  /** How long the tasks have been at work. */
  Duration age() {
    long since = workingSince;
    return since == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - since);
  }

  /** Whether a task keeps an executor from being decommissioned. */
  boolean holdsUpAnExecutor() {
    return registry.tasks().stream()
        .anyMatch(task -> SparkInternals.isLeaving(work.spark(), task.registration.executor()));
  }

  boolean hasEnded() {
    return registry.isDismissed();
  }

  /** Lets the tasks end, so that the job counts as a success. Does not wait. */
  void end() {
    if (!hasEnded()) {
      registry.dismiss();
      CompletableFuture.delayedExecutor(
              GRACE_PERIOD.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(job::cancel);
    }
  }

  /** Kills the tasks. */
  void abort() {
    job.cancel();
    registry.dismiss();
  }

  /** Returns whether the shards fit in the memory of these tasks. */
  private boolean place(List<ResidentTask> joined) {
    int[] placed = Placement.owners(bytes, starts, registrations(joined), owners);
    boolean fits = placed != null;
    if (!fits && mayOverflow()) {
      placed = Placement.owners(new long[bytes.length], starts, registrations(joined), owners);
    }
    tasks = joined;
    Map<String, RemoteTask> firstOfEach = new LinkedHashMap<>();
    for (ResidentTask task : joined) {
      if (task instanceof RemoteTask remote) {
        firstOfEach.putIfAbsent(task.registration.executor(), remote);
      }
    }
    sliceOwners = List.copyOf(firstOfEach.values());
    if (placed == null) {
      return false;
    }
    for (int shard = 0; shard < placed.length; shard++) {
      if (owners[shard] != Placement.NOBODY) {
        tasks.get(owners[shard]).order.keep(shard, false);
      }
      tasks.get(placed[shard]).order.keep(shard, true);
    }
    owners = placed;
    return fits;
  }

  private boolean mayOverflow() {
    return work.packed() && Overflow.isAllowed(work.spark().getConf());
  }

  private Peers peers(int first, @Nullable Packet[] requests) {
    Map<Blocks.Address, Integer> numbers = new LinkedHashMap<>();
    sliceOwners.forEach(task -> numbers.put(task.registration.address(), numbers.size()));
    List<Integer> holders = new ArrayList<>(Collections.nCopies(owners.length, -1));
    for (int i = 0; i < requests.length; i++) {
      if (requests[i] != null) {
        holders.set(first + i, numbers.get(tasks.get(owners[first + i]).registration.address()));
      }
    }
    return new Peers(List.copyOf(numbers.keySet()), holders);
  }

  private List<Packet> askOwners(int count, Packet instruction, IntFunction<Packet> slice) {
    registry.expectAnswers(count);
    for (int owner = 0; owner < count; owner++) {
      sliceOwners.get(owner).instruct(instruction, slice.apply(owner));
    }
    await(registry::allAnswered);
    List<Packet> answers = new ArrayList<>();
    for (RemoteTask task : sliceOwners.subList(0, count)) {
      checkStatus(task.ownerAnswer().get(0));
      answers.add(task.ownerAnswer().get(1));
    }
    return answers;
  }

  private boolean cacheAll(List<ResidentTask> joined) {
    return joined.stream().flatMap(task -> task.registration.cached().stream()).distinct().count()
        == bytes.length;
  }

  private static List<Registration> registrations(List<ResidentTask> joined) {
    return joined.stream().map(task -> task.registration).toList();
  }

  /** In local mode this thread serves one task's order, which saves waking that task. */
  private void serveOrders() {
    int busy = 0;
    for (ResidentTask task : tasks) {
      busy += task.order.isEmpty() ? 0 : 1;
    }
    registry.expectAnswers(busy);
    LocalTask own = null;
    for (ResidentTask task : tasks) {
      if (task.order.isEmpty()) {
        task.releaseAnswer();
      } else if (own == null && task instanceof LocalTask local && !local.order.movesShards()) {
        own = local;
      } else {
        task.post();
      }
    }
    if (own != null) {
      own.serve();
      for (ResidentTask task : tasks) {
        if (task instanceof LocalTask local && !local.order.movesShards()) {
          local.serveIfPosted();
        }
      }
      Signal.spinUntil(registry::allAnswered);
    }
    await(registry::allAnswered);
  }

  private void await(BooleanSupplier condition) {
    long start = System.nanoTime();
    boolean noted = false;
    while (!condition.getAsBoolean()) {
      check();
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (tasks.isEmpty()) {
        job.checkProgress(work.notes());
      } else if (waited.compareTo(timeout) > 0) {
        throw new LostException(
            "touch with a task, which was silent for "
                + waited.toSeconds()
                + " s (see "
                + TimeLimit.PROPERTY
                + ")");
      } else if (!noted && waited.compareTo(NOTE_AFTER) > 0) {
        noted = true;
        work.notes()
            .accept(
                "Still waiting for a task. If its executor has hung, Spark gives it up after"
                    + " spark.network.timeout.");
      }
      registry.changed.sleepUnless(condition, Jobs.POLL.toNanos());
    }
  }

  private void check() {
    Jobs.checkInterrupt();
    // Spark ends a cancelled job before it reports the tasks, so look at them in the other order.
    String loss = registry.loss();
    boolean ended = hasEnded();
    job.checkFinalFailure();
    if (loss != null || ended) {
      throw new LostException(loss != null ? loss : "the resident job: " + job.failureText());
    }
  }

  private static void checkStatus(Packet status) {
    if (WorkerStatus.isOutOfMemory(status)) {
      throw new ResidencyException(
          "An executor ran out of memory with all its partitions at work; give it more.", false);
    }
    WorkerStatus.check(status);
  }
}
