package dev.stillpoint.data;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaRDD;

/** Runs the Spark jobs that load data. */
final class Jobs {
  private Jobs() {}

  /** Runs an action, and turns Spark's failure into one that a user can read. */
  static <T> T run(Callable<T> action) {
    try {
      return action.call();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClusterException("Loading the data was interrupted.", e);
    } catch (Exception e) {
      InputException fault = ExceptionUtils.throwableOfType(e, InputException.class);
      if (fault != null) {
        throw fault;
      }
      throw new ClusterException("Loading the data failed: " + Words.rootCause(e), e);
    }
  }

  /** Drops a cache, unless Spark has stopped and taken it along. */
  static void release(JavaRDD<?> rdd) {
    if (!rdd.context().isStopped()) {
      rdd.unpersist(false);
    }
  }
}
