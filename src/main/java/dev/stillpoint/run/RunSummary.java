package dev.stillpoint.run;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Map;

/**
 * The fields that every summary.json has, beside those of its command's findings.
 *
 * @param advice what went amiss and what to do about it; empty if nothing did
 * @param given the options as the user gave them, by key
 */
public record RunSummary(
    String advice,
    int exitStatus,
    String data,
    long rows,
    int features,
    String engine,
    String kernels,
    String version,
    Seconds seconds,
    @JsonUnwrapped RunIdentity identity,
    Map<String, Object> given) {
  /** The time to start Spark, to load the data and to train. */
  public record Seconds(double start, double load, double train) {}
}
