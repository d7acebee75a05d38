package dev.stillpoint.cluster.engine;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.SparkContext;

/** Tasks cannot stay resident. The message says why, and what would help, in whole sentences. */
final class ResidencyException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The part of each heap that Spark reserves for itself. */
  private static final long RESERVED_BYTES = 300L << 20;

  /** For the objects around the arrays, and for heap that the collector keeps to itself. */
  private static final double MARGIN = 1.2;

  /** Whether executors that come later could remove the cause. */
  final boolean temporary;

  ResidencyException(String message, boolean temporary) {
    super(message);
    this.temporary = temporary;
  }

  static ResidencyException tooLarge(Workload<?> work, List<Registration> tasks) {
    Map<String, Long> storage =
        tasks.stream()
            .collect(
                Collectors.toMap(Registration::executor, Registration::storageBytes, Math::max));
    long total = 0;
    long perExecutor = 0;
    for (Workload.DataSet<?> set : work.data()) {
      var bytes = set.bytes().stream().mapToLong(Long::longValue).summaryStatistics();
      total += bytes.getSum();
      perExecutor += bytes.getMax() * ((bytes.getCount() + storage.size() - 1) / storage.size());
    }
    SparkContext spark = work.spark();
    double fraction = spark.getConf().getDouble("spark.memory.fraction", 0.6);
    return new ResidencyException(
        String.format(
            Locale.ROOT,
            "The data takes %d MB, and does not fit in the %d MB of cache of the %d executor(s)"
                + " with free cores, and %s. It would fit with %s=%dm.",
            total >> 20,
            storage.values().stream().mapToLong(Long::longValue).sum() >> 20,
            storage.size(),
            work.packed()
                ? "may not spill while spark.io.encryption.enabled is set"
                : "resident tasks cannot spill an RDD's own vectors",
            spark.isLocal() ? "spark.driver.memory" : "spark.executor.memory",
            (long) (MARGIN * (perExecutor / fraction + RESERVED_BYTES)) >> 20),
        true);
  }
}
