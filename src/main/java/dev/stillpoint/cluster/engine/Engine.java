package dev.stillpoint.cluster.engine;

import dev.stillpoint.ClusterException;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.rounds.Exchange;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/**
 * Runs rounds on one or more cached data sets; as an {@link Exchange} it serves the first. Use it
 * from one thread. Its jobs carry that thread's job group, tags and scheduler pool.
 *
 * <p>A round throws {@link java.util.concurrent.CancellationException} if the thread is interrupted
 * or the job is cancelled, the {@link dev.stillpoint.InputException} that a task met, or else a
 * {@link dev.stillpoint.ClusterException}.
 */
public final class Engine implements Exchange, AutoCloseable {
  /** Which engine to use. */
  public enum Choice {
    /** Resident tasks wherever they can stay, and otherwise jobs. */
    AUTO,
    /** Resident tasks; a round fails if they cannot stay. */
    RESIDENT,
    /** A Spark job for each round. */
    JOBS
  }

  private final Choice choice;
  private final Workload<?> work;
  private final @Nullable ResidentEngine resident;
  private boolean isResident;
  private long nextTry = Long.MAX_VALUE;
  private Duration pause = Duration.ofSeconds(15);

  private Engine(Workload<?> work, Choice choice) {
    this.choice = choice;
    this.work = work;
    isResident = choice != Choice.JOBS;

    resident = isResident ? new ResidentEngine(work) : null;
  }

  /**
   * Opens an engine. It takes no slot before the first round.
   *
   * @param notes receives sentences for the user, on the thread that runs the round
   */
  public static Engine open(
      List<CachedShards> data, WorkerFactory workers, Choice choice, Consumer<String> notes) {
    List<Workload.DataSet<Shard>> sets =
        data.stream()
            .map(
                set ->
                    new Workload.DataSet<>(
                        set.rdd(), set.infos().stream().map(ShardInfo::bytes).toList()))
            .toList();
    return new Engine(new Workload<>(sets, workers, true, notes), choice);
  }

  /**
   * Opens an engine on shards of any other kind. Jobs serve them while they do not fit in memory.
   *
   * @param shards cached, or a map over what is, with exactly one element in each partition
   * @param bytes the memory that each takes
   */
  public static <S> Engine open(
      JavaRDD<S> shards, List<Long> bytes, Workers<S> workers, Consumer<String> notes) {
    List<Workload.DataSet<S>> sets = List.of(new Workload.DataSet<>(shards, bytes));
    return new Engine(new Workload<>(sets, workers, false, notes), Choice.AUTO);
  }

  /** The exchange for a data set. Its replies last until the next round on any of them. */
  public Exchange exchange(int dataSet) {
    return new Exchange() {
      @Override
      public Packet[] round(@Nullable Packet[] requests, SharedArrays sharedArrays) {
        return roundOn(dataSet, requests, sharedArrays);
      }

      @Override
      public boolean keepsWorkers() {
        return Engine.this.keepsWorkers();
      }
    };
  }

  @Override
  public Packet[] round(@Nullable Packet[] requests, SharedArrays sharedArrays) {
    return roundOn(0, requests, sharedArrays);
  }

  @Override
  public boolean keepsWorkers() {
    return isResident;
  }

  /** The engine now in use: "resident" or "jobs". */
  public String name() {
    return keepsWorkers() ? "resident" : "jobs";
  }

  /** Lets other jobs run until the next round, which finds new workers. */
  public void freeSlots() {
    if (resident != null) {
      resident.freeSlots();
    }
  }

  /** Frees the slots for good. The data stays cached. */
  @Override
  public void close() {
    if (resident != null) {
      resident.close();
    }
  }

  private Packet[] roundOn(int dataSet, @Nullable Packet[] requests, SharedArrays sharedArrays) {
    if (resident != null && (isResident || System.nanoTime() > nextTry)) {
      try {
        Packet[] replies = resident.round(dataSet, requests, sharedArrays);
        if (!isResident) {
          isResident = true;
          work.notes().accept("The data fits now: back to resident tasks.");
        }
        return replies;
      } catch (ResidencyException reason) {
        moveToJobs(reason);
      }
    }
    return new RoundJob<>(work, dataSet).run(requests, sharedArrays);
  }

  private void moveToJobs(ResidencyException reason) {
    if (choice == Choice.RESIDENT) {
      throw new ClusterException("Tasks cannot stay resident. " + reason.getMessage(), reason);
    }
    if (isResident) {
      work.notes()
          .accept("Moving to a Spark job per step, which is far slower. " + reason.getMessage());
    }
    isResident = false;
    pause = pause.multipliedBy(2);
    nextTry = reason.temporary ? System.nanoTime() + pause.toNanos() : Long.MAX_VALUE;
  }
}
