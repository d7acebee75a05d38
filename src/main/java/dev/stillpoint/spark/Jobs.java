package dev.stillpoint.spark;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.java.JavaRDD;
import scala.jdk.javaapi.OptionConverters;

/** Runs the Spark jobs that read data, so that none waits for ever or outlives its caller. */
public final class Jobs {
  /** The Spark setting that bounds a wait in which nothing happens. */
  public static final String TIMEOUT = "spark.stillpoint.timeout";

  private static final long POLL_MILLIS = 500;

  private Jobs() {}

  public static Duration timeout(SparkContext spark) {
    return Duration.ofSeconds(spark.getConf().getTimeAsSeconds(TIMEOUT, "10min"));
  }

  /** Runs an action, and turns Spark's failure into one that a user can read. */
  public static <T> T run(SparkContext spark, Callable<T> action) {
    Watch watch = new Watch(spark);
    Timer timer = new Timer("stillpoint-data", true);
    timer.schedule(watch, POLL_MILLIS, POLL_MILLIS);
    spark.addJobTag(watch.tag);
    try {
      return action.call();
    } catch (InterruptedException e) {
      spark.cancelJobsWithTag(watch.tag);
      Thread.currentThread().interrupt();
      throw new CancellationException("The run was interrupted.");
    } catch (Exception e) {
      throw watch.starved ? starvation(watch.limit) : readable(e);
    } finally {
      timer.cancel();
      spark.removeJobTag(watch.tag);
    }
  }

  private static RuntimeException readable(Exception failure) {
    if (failure instanceof SparkThrowable error
        && "SPARK_JOB_CANCELLED".equals(error.getCondition())) {
      return new CancellationException(rootCause(failure));
    }
    InputException fault = ExceptionUtils.throwableOfType(failure, InputException.class);
    return fault != null
        ? fault
        : new ClusterException("A Spark job failed: " + rootCause(failure), failure);
  }

  private static String rootCause(Throwable failure) {
    return ExceptionUtils.getRootCauseMessage(failure).lines().findFirst().orElse("");
  }

  /** The stages of these jobs, as far as Spark still knows them. */
  public static Stream<SparkStageInfo> stages(SparkContext spark, int... jobs) {
    SparkStatusTracker status = spark.statusTracker();
    return Arrays.stream(jobs)
        .boxed()
        .flatMap(job -> OptionConverters.toJava(status.getJobInfo(job)).stream())
        .flatMap(job -> Arrays.stream(job.stageIds()).boxed())
        .flatMap(stage -> OptionConverters.toJava(status.getStageInfo(stage)).stream());
  }

  /** The failure of a job that has waited this long for a slot. */
  public static ClusterException starvation(Duration waited) {
    return new ClusterException(
        "No task could start for %s s: Spark has no executor with a free core. Add executors, free their cores, or raise %s."
            .formatted(waited.toSeconds(), TIMEOUT));
  }

  /** Drops a cache, unless Spark has stopped and taken it along. */
  public static void release(JavaRDD<?> rdd) {
    if (!rdd.context().isStopped()) {
      rdd.unpersist(false);
    }
  }

  /** Cancels the jobs with its tag when none of their tasks has been running for too long. */
  private static final class Watch extends TimerTask {
    private final SparkContext spark;
    private final String tag = "stillpoint-data-" + UUID.randomUUID();
    private final Duration limit;
    private long lastProgress = System.nanoTime();
    private long completed;
    private volatile boolean starved;

    Watch(SparkContext spark) {
      this.spark = spark;
      limit = timeout(spark);
    }

    @Override
    public void run() {
      if (spark.isStopped()) {
        return;
      }
      SparkStatusTracker status = spark.statusTracker();
      long before = completed;
      // A queue of other jobs that moves is worth waiting in.
      completed =
          stages(spark, status.getActiveJobIds())
              .mapToLong(SparkStageInfo::numCompletedTasks)
              .sum();
      if (completed != before
          || stages(spark, status.getJobIdsForTag(tag))
              .anyMatch(stage -> stage.numActiveTasks() > 0)) {
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > limit.toNanos()) {
        starved = true;
        spark.cancelJobsWithTag(tag);
      }
    }
  }
}
