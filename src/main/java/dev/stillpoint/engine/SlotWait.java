package dev.stillpoint.engine;

import dev.stillpoint.ClusterException;
import java.time.Duration;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;

/** Bounds the time for which work waits with no task running. */
final class SlotWait {
  private static final Duration NOTE_AFTER = Duration.ofSeconds(15);

  private final SparkContext spark;
  private long since = System.nanoTime();
  private boolean noted;

  SlotWait(SparkContext spark) {
    this.spark = spark;
  }

  /** Call often. Gives a note once the wait is long, and throws once it is too long. */
  void observe(boolean waiting, Consumer<String> notes) {
    long now = System.nanoTime();
    if (!waiting) {
      since = now;
      return;
    }
    Duration waited = Duration.ofNanos(now - since);
    if (waited.compareTo(SparkJob.timeout(spark)) > 0) {
      throw new ClusterException(
          "No task could start for "
              + waited.toSeconds()
              + " s: Spark has no executor with a free core. Check that the cluster can grant the"
              + " cores and memory asked for, or raise "
              + SparkJob.TIMEOUT
              + ".");
    }
    if (!noted && waited.compareTo(NOTE_AFTER) > 0) {
      noted = true;
      notes.accept("Waiting for an executor with a free core.");
    }
  }
}
