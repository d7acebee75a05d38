package dev.stillpoint.engine;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import dev.stillpoint.spark.Jobs;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkStageInfo;
import org.apache.spark.SparkThrowable;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.Iterator;
import scala.concurrent.ExecutionContext;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/** A submitted job, whose waits end on an interrupt, on cancellation, or for want of a slot. */
final class SparkJob {
  /** How often a waiting thread looks at the job. */
  static final Duration POLL = Duration.ofMillis(200);

  /** Marks the jobs submitted here. */
  static final String TAG = "stillpoint-engine";

  private static final String INTERRUPT_ON_CANCEL = "spark.job.interruptOnCancel";

  /** What a task computes from its partition. */
  interface Task<T, R> extends Function1<Iterator<T>, R>, Serializable {}

  private final SparkContext spark;
  private final SimpleFutureAction<BoxedUnit> action;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final SlotWait slotWait = new SlotWait();
  private volatile @Nullable Throwable failure;
  private long othersDone;

  private SparkJob(SparkContext spark, SimpleFutureAction<BoxedUnit> action) {
    this.spark = spark;
    this.action = action;
    action.onComplete(
        result -> {
          failure = result.isFailure() ? result.failed().get() : null;
          return ended.complete(null);
        },
        ExecutionContext.fromExecutor(Runnable::run));
  }

  /**
   * Submits a job under the calling thread's local properties.
   *
   * @param results receives each result with its place in the list of partitions
   */
  static <T, R> SparkJob submit(
      RDD<T> rdd, List<Integer> partitions, Task<T, R> task, BiConsumer<Integer, R> results) {
    SparkContext spark = rdd.context();
    String callersChoice = spark.getLocalProperty(INTERRUPT_ON_CANCEL);
    spark.setInterruptOnCancel(true);
    spark.addJobTag(TAG);
    try {
      return new SparkJob(
          spark,
          spark.submitJob(
              rdd,
              task,
              CollectionConverters.asScala(List.<Object>copyOf(partitions)).toSeq(),
              (place, result) -> {
                results.accept((Integer) place, result);
                return BoxedUnit.UNIT;
              },
              () -> BoxedUnit.UNIT));
    } finally {
      spark.removeJobTag(TAG);
      spark.setLocalProperty(INTERRUPT_ON_CANCEL, callersChoice);
    }
  }

  static void checkRunning(SparkContext spark) {
    if (spark.isStopped()) {
      throw new ClusterException("Spark has stopped.");
    }
  }

  static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The run was interrupted.");
    }
  }

  /** Waits for the job to succeed, and leaves nothing of it running otherwise. */
  void await(Consumer<String> notes) {
    try {
      while (!endsWithin(POLL)) {
        checkInterrupt();
        checkStarved(notes);
      }
    } finally {
      cancel();
    }
    checkFinalFailure();
    Throwable cause = failure;
    if (cause != null) {
      throw new ClusterException("A Spark job failed: " + failureText(), cause);
    }
  }

  /** Waits, unless the thread is interrupted, and tells whether the job has ended. */
  boolean endsWithin(Duration limit) {
    try {
      ended.get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException stillRunning) {
      return false;
    }
    return ended.isDone();
  }

  boolean hasEnded() {
    return ended.isDone();
  }

  /** The first line of the reason for which the job failed. */
  String failureText() {
    Throwable cause = failure;
    return cause == null ? "" : String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void whenEnded(Runnable callback) {
    ended.thenRun(callback);
  }

  /** Throws if another job would be no use: the input is bad, or someone else cancelled this. */
  void checkFinalFailure() {
    Throwable cause = failure;
    if (cause == null) {
      return;
    }
    if (cause instanceof SparkThrowable error
        && "SPARK_JOB_CANCELLED".equals(error.getCondition())
        && !action.isCancelled()) {
      throw new CancellationException(failureText());
    }
    InputException input = ExceptionUtils.throwableOfType(cause, InputException.class);
    if (input != null) {
      throw new InputException(String.valueOf(input.getMessage()), cause);
    }
  }

  /**
   * Call while waiting: gives a note, and at last throws, if no task of the job is running. A queue
   * of other jobs that moves is worth waiting in.
   */
  void checkStarved(Consumer<String> notes) {
    long before = othersDone;
    othersDone = otherStages().mapToLong(SparkStageInfo::numCompletedTasks).sum();
    boolean idle = Jobs.stages(spark, id()).allMatch(stage -> stage.numActiveTasks() == 0);
    Duration waited = slotWait.observe(idle && othersDone == before, notes);
    if (waited.compareTo(Jobs.timeout(spark)) > 0) {
      throw Jobs.starvation(waited);
    }
  }

  /** Whether another job of this application has tasks that wait for a slot. */
  boolean othersWait() {
    return otherStages()
        .filter(stage -> stage.submissionTime() > 0)
        .anyMatch(stage -> stage.numActiveTasks() + stage.numCompletedTasks() < stage.numTasks());
  }

  void cancel() {
    if (!ended.isDone() && !spark.isStopped()) {
      action.cancel();
    }
  }

  private int id() {
    return (Integer) action.jobIds().head();
  }

  private Stream<SparkStageInfo> otherStages() {
    int[] active = spark.statusTracker().getActiveJobIds();
    return Jobs.stages(spark, Arrays.stream(active).filter(job -> job != id()).toArray());
  }
}
