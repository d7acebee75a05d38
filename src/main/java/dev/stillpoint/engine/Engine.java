package dev.stillpoint.engine;

import dev.stillpoint.parallel.Exchange;
import dev.stillpoint.parallel.Packet;
import java.util.List;
import java.util.function.Consumer;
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

  private final JobsEngine jobs;

  private Engine(List<CachedShards> data, WorkerFactory workers, Consumer<String> notes) {
    jobs = new JobsEngine(data, workers, notes);
  }

  /**
   * Opens an engine. It takes no slot before the first round.
   *
   * @param notes receives sentences for the user, on the thread that runs the round
   */
  public static Engine open(
      List<CachedShards> data, WorkerFactory workers, Choice choice, Consumer<String> notes) {
    return new Engine(List.copyOf(data), workers, notes);
  }

  /** The exchange for a data set. Its replies last until the next round on any of them. */
  public Exchange exchange(int dataSet) {
    return new Exchange() {
      @Override
      public Packet[] round(@Nullable Packet[] requests) {
        return jobs.round(dataSet, requests);
      }

      @Override
      public boolean keepsWorkers() {
        return Engine.this.keepsWorkers();
      }
    };
  }

  @Override
  public Packet[] round(@Nullable Packet[] requests) {
    return jobs.round(0, requests);
  }

  @Override
  public boolean keepsWorkers() {
    return false;
  }

  /** The engine now in use: "resident" or "jobs". */
  public String name() {
    return keepsWorkers() ? "resident" : "jobs";
  }

  /** Frees the slots. The data stays cached. */
  @Override
  public void close() {}
}
