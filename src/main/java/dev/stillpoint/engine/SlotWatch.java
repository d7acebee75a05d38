package dev.stillpoint.engine;

import dev.stillpoint.ClusterException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStatusTracker;

/**
 * Cancels the jobs of an application that gets no executor, for which Spark would wait for ever. It
 * is for a program that owns its Spark; an {@link Engine} watches its own jobs in any case.
 */
public final class SlotWatch implements AutoCloseable {
  private final SparkContext spark;
  private final Consumer<String> notes;
  private final SlotWait wait;
  private final ScheduledExecutorService clock;

  /** Starts watching. Notes come from another thread. */
  public SlotWatch(SparkContext spark, Consumer<String> notes) {
    this.spark = spark;
    this.notes = notes;
    wait = new SlotWait(spark);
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
    try {
      wait.observe(idle && jobs.length > 0, notes);
    } catch (ClusterException tooLong) {
      Arrays.stream(jobs).forEach(job -> spark.cancelJob(job, "- " + tooLong.getMessage()));
    }
  }
}
