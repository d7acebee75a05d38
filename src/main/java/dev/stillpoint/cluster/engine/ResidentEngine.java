package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.cluster.spark.Ticks;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Serves rounds from one {@link ResidentJob} after another. A job ends when it loses a task, when
 * one of its executors is decommissioned, when it has held its slots long enough, or when no rounds
 * come; the last two sooner if another job waits.
 */
final class ResidentEngine implements AutoCloseable {
  private static final int ATTEMPTS = 4;
  private static final Duration TICK = Duration.ofMillis(250);

  /**
   * How long a job may hold its slots. A new one costs about a slow round, in which workers refill
   * their caches, so a lease lasts many times that.
   */
  private record SlotLease(Duration idle, Duration shortest, int slowRounds, Duration longest) {
    static final SlotLease ALONE =
        new SlotLease(Duration.ofSeconds(10), Duration.ofMinutes(1), 100, Duration.ofMinutes(30));
    static final SlotLease SHARED =
        new SlotLease(TICK, Duration.ofSeconds(1), 10, Duration.ofMinutes(2));
    static final SlotLease OVER = new SlotLease(Duration.ZERO, Duration.ZERO, 0, Duration.ZERO);

    boolean isOver(Duration age, Duration slowestRound) {
      return age.compareTo(longest) > 0
          || (age.compareTo(shortest) > 0
              && age.compareTo(slowestRound.multipliedBy(slowRounds)) > 0);
    }
  }

  private final Workload<?> work;
  private final ReentrantLock inRound = new ReentrantLock();
  private final Future<?> clock;
  private volatile @Nullable ResidentJob running;
  private volatile @Nullable ResidentJob overdue;
  private volatile long lastRoundEnd;
  private volatile long slowestRoundNanos;

  ResidentEngine(Workload<?> work) {
    this.work = work;
    clock = Ticks.every(TICK, this::tick);
  }

  /**
   * Runs a round, on new tasks if need be.
   *
   * @throws ResidencyException if jobs have a better chance
   */
  Packet[] round(int dataSet, @Nullable Packet[] requests, SharedArrays sharedArrays) {
    inRound.lock();
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          return attempt(dataSet, requests, sharedArrays);
        } catch (ResidentJob.LostException lost) {
          checkOpen();
          Jobs.checkRunning(work.spark());
          if (attempt == ATTEMPTS) {
            throw new ResidencyException(
                "A round failed " + ATTEMPTS + " times; last it lost " + lost.getMessage() + ".",
                false);
          }
          work.notes().accept("Lost " + lost.getMessage() + ". Going on with new tasks.");
        }
      }
    } finally {
      inRound.unlock();
    }
  }

  @Override
  public void close() {
    clock.cancel(false);
    freeSlots();
  }

  /** Ends the tasks. The next round starts new ones. */
  void freeSlots() {
    ResidentJob last = running;
    if (last != null) {
      last.end();
      if (!last.job.endsWithin(ResidentJob.GRACE_PERIOD)) {
        last.abort();
      }
      running = null;
    }
  }

  private Packet[] attempt(int dataSet, @Nullable Packet[] requests, SharedArrays sharedArrays) {
    try {
      ResidentJob current = workingJob();
      long start = System.nanoTime();
      Packet[] replies = current.round(dataSet, requests, sharedArrays);
      long end = System.nanoTime();
      lastRoundEnd = end;
      if (end - start > slowestRoundNanos) {
        slowestRoundNanos = end - start;
      }
      return replies;
    } catch (RuntimeException | Error e) {
      ResidentJob failed = running;
      running = null;
      if (failed != null) {
        failed.abort();
      }
      throw e;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private ResidentJob workingJob() {
    ResidentJob last = running;
    if (last != null && last != overdue && !last.hasEnded()) {
      return last;
    }
    Jobs.checkInterrupt();
    checkOpen();
    if (last != null) {
      last.job.checkFinalFailure();
      last.end();
    }
    overdue = null;
    ResidentJob next = new ResidentJob(work);
    running = next;
    slowestRoundNanos = next.awaitTasks();
    if (last != null) {
      last.job.checkFinalFailure();
    }
    return next;
  }

  private void checkOpen() {
    if (clock.isCancelled()) {
      throw new CancellationException("The engine was closed.");
    }
  }

  private void tick() {
    ResidentJob current = running;
    if (current == null || current.hasEnded()) {
      return;
    }
    SlotLease lease =
        current.holdsUpAnExecutor()
            ? SlotLease.OVER
            : current.job.othersWait() ? SlotLease.SHARED : SlotLease.ALONE;
    if (lease.isOver(current.age(), Duration.ofNanos(slowestRoundNanos))) {
      overdue = current;
    }
    if (inRound.tryLock()) {
      try {
        if (System.nanoTime() - lastRoundEnd > lease.idle().toNanos()) {
          current.end();
        }
      } finally {
        inRound.unlock();
      }
    }
  }
}
