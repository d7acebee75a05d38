package dev.stillpoint.cluster.spark;

import java.util.Iterator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;

/**
 * An RDD that can be kept, in memory and beyond that on disk.
 *
 * @param rdd reads what is kept
 * @param stored what Spark keeps
 */
public record Cache<T>(JavaRDD<T> rdd, JavaRDD<?> stored) implements AutoCloseable {
  /** Nothing is kept before {@link #keep}. */
  public static <T> Cache<T> of(JavaRDD<T> source) {
    var stored = source.map(Parcel::wrap);
    return new Cache<>(stored.map(Parcel::unwrap), stored);
  }

  /** For the last job that reads it: each partition makes room once a task has read it through. */
  public JavaRDD<T> lastRead() {
    int id = stored.id();
    return rdd.mapPartitionsWithIndex((p, elements) -> dropping(elements, id, p), false);
  }

  private static <T> Iterator<T> dropping(Iterator<T> elements, int id, int partition) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        boolean more = elements.hasNext();
        if (!more) {
          SparkInternals.dropHere(id, partition);
        }
        return more;
      }

      @Override
      public T next() {
        return elements.next();
      }
    };
  }

  public Cache<T> keep() {
    return keep(StorageLevel.MEMORY_AND_DISK());
  }

  public Cache<T> keep(StorageLevel level) {
    stored.persist(level);
    return this;
  }

  /** Drops what is kept, unless Spark has stopped and taken it along. */
  @Override
  public void close() {
    // Spark waits for an answer, so an interrupt would leave the cache behind.
    boolean interrupted = Thread.interrupted();
    try {
      if (stored.getStorageLevel().isValid() && !stored.context().isStopped()) {
        stored.unpersist(false);
      }
    } catch (Exception e) {
      if (ExceptionUtils.indexOfType(e, InterruptedException.class) < 0) {
        throw e;
      }
      interrupted = true;
      close();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
