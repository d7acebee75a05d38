package dev.stillpoint.data;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.SparkThrowable;
import org.apache.spark.api.java.JavaRDD;
import scala.jdk.javaapi.OptionConverters;

/** Runs the Spark jobs that load data, so that none waits for ever or outlives its caller. */
final class Jobs {
  /** The Spark setting that bounds a wait in which nothing happens. */
  private static final String TIMEOUT = "spark.stillpoint.timeout";

  private static final long POLL_MILLIS = 500;

  private Jobs() {}

  /** Runs an action, and turns Spark's failure into one that a user can read. */
  static <T> T run(SparkContext spark, Callable<T> action) {
    Watch watch = new Watch(spark);
    Timer timer = new Timer("stillpoint-loading", true);
    timer.schedule(watch, POLL_MILLIS, POLL_MILLIS);
    spark.addJobTag(watch.tag);
    try {
      return action.call();
    } catch (InterruptedException e) {
      spark.cancelJobsWithTag(watch.tag);
      Thread.currentThread().interrupt();
      throw new CancellationException("The run was interrupted.");
    } catch (Exception e) {
      throw watch.starved ? watch.starvation() : readable(e);
    } finally {
      timer.cancel();
      spark.removeJobTag(watch.tag);
    }
  }

  private static RuntimeException readable(Exception failure) {
    if (failure instanceof SparkThrowable error
        && "SPARK_JOB_CANCELLED".equals(error.getCondition())) {
      return new CancellationException(Words.rootCause(failure));
    }
    InputException fault = ExceptionUtils.throwableOfType(failure, InputException.class);
    return fault != null
        ? fault
        : new ClusterException("Loading the data failed: " + Words.rootCause(failure), failure);
  }

  /** Drops a cache, unless Spark has stopped and taken it along. */
  static void release(JavaRDD<?> rdd) {
    if (!rdd.context().isStopped()) {
      rdd.unpersist(false);
    }
  }

  /** Cancels the jobs with its tag when none of their tasks has been running for too long. */
  private static final class Watch extends TimerTask {
    private final SparkContext spark;
    private final String tag = "stillpoint-loading-" + UUID.randomUUID();
    private final Duration limit;
    private long lastProgress = System.nanoTime();
    private long completed;
    private volatile boolean starved;

    Watch(SparkContext spark) {
      this.spark = spark;
      limit = Duration.ofSeconds(spark.getConf().getTimeAsSeconds(TIMEOUT, "10min"));
    }

    @Override
    public void run() {
      if (spark.isStopped()) {
        return;
      }
      List<SparkStageInfo> stages = stages();
      long before = completed;
      completed = stages.stream().mapToLong(SparkStageInfo::numCompletedTasks).sum();
      if (completed != before || stages.stream().anyMatch(stage -> stage.numActiveTasks() > 0)) {
        lastProgress = System.nanoTime();
      } else if (System.nanoTime() - lastProgress > limit.toNanos()) {
        starved = true;
        spark.cancelJobsWithTag(tag);
      }
    }

    private List<SparkStageInfo> stages() {
      SparkStatusTracker status = spark.statusTracker();
      return Arrays.stream(status.getJobIdsForTag(tag))
          .boxed()
          .flatMap(job -> OptionConverters.toJava(status.getJobInfo(job)).stream())
          .flatMap(job -> Arrays.stream(job.stageIds()).boxed())
          .flatMap(stage -> OptionConverters.toJava(status.getStageInfo(stage)).stream())
          .toList();
    }

    ClusterException starvation() {
      return new ClusterException(
          "No task could start loading the data for %s s: Spark has no executor with a free core."
                  .formatted(limit.toSeconds())
              + " Add executors, free their cores, or raise "
              + TIMEOUT
              + ".");
    }
  }
}
