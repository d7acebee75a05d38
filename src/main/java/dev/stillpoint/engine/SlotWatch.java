package dev.stillpoint.engine;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStatusTracker;

/**
 * Gives a note when an application's jobs get no executor, in place of the warning in Spark's log.
 * It is for a program that keeps that log quiet; an {@link Engine} watches its own jobs.
 */
public final class SlotWatch implements AutoCloseable {
  private final SparkContext spark;
  private final Consumer<String> notes;
  private final SlotWait wait = new SlotWait();
  private final ScheduledExecutorService clock;

  /** Starts watching. Notes come from another thread. */
  public SlotWatch(SparkContext spark, Consumer<String> notes) {
    this.spark = spark;
    this.notes = notes;
    clock = Ticks.every(Duration.ofSeconds(1), "stillpoint-slots", this::tick);
  }

  @Override
  public void close() {
    clock.shutdown();
  }

  private void tick() {
    SparkStatusTracker status = spark.statusTracker();
    int[] jobs =
        ArrayUtils.removeElements(status.getActiveJobIds(), status.getJobIdsForTag(SparkJob.TAG));
    boolean idle = Arrays.stream(status.getExecutorInfos()).allMatch(e -> e.numRunningTasks() == 0);
    wait.observe(idle && jobs.length > 0, notes);
  }
}
