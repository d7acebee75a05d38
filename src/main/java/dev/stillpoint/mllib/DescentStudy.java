package dev.stillpoint.mllib;

import dev.stillpoint.stats.stationarity.Interval;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/** Runs that differ only in their batches, and were measured at the same steps. */
public record DescentStudy(List<Descent> replicas) {
  /** Estimates of E f and of E|grad f| after so many iterations. */
  public record Estimate(int step, double objective, Interval gradientNorm) {}

  /** One for each measured step. A replica that is NaN there makes the estimate NaN. */
  public List<Estimate> curve() {
    return IntStream.range(0, replicas.get(0).log().size()).mapToObj(this::estimate).toList();
  }

  private Estimate estimate(int index) {
    List<Descent.Entry> entries = replicas.stream().map(run -> run.log().get(index)).toList();
    return new Estimate(
        entries.get(0).step(),
        StatUtils.mean(entries.stream().mapToDouble(Descent.Entry::objective).toArray()),
        Interval.of(entries.stream().mapToDouble(Descent.Entry::gradientNorm).toArray()));
  }

  /** The curve as a table. */
  @Override
  public String toString() {
    String head = String.format("%8s %11s %11s   95%% interval", "step", "E f", "E|grad f|");
    return head + curve().stream().map(DescentStudy::line).collect(Collectors.joining());
  }

  private static String line(Estimate at) {
    Interval norm = at.gradientNorm();
    return String.format(
        Locale.ROOT,
        "%n%8d %11.5g %11.4g   %.4g to %.4g",
        at.step(),
        at.objective(),
        norm.mean(),
        norm.low(),
        norm.high());
  }
}
