package dev.stillpoint.cli;

import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Stopwatch;
import dev.stillpoint.run.training.StudyTables;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.run.training.Training;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * Shows a running training: some rows of its trace as a table and, on a terminal, a bar below them.
 * Without one, a row with only the step and the time breaks a long silence.
 */
final class ProgressView implements AutoCloseable {
  private static final int BAR_STEPS = 1000;
  private static final int WIDEST_BAR = 100;

  /** The table thins out by this factor, and so stays short however long the trace grows. */
  private static final double SPACING = 1.3;

  private static final double LONGEST_SILENCE_SECONDS = 3;

  /** What is said once, above a table that has the column. */
  private static final Map<String, String> KEYS =
      Map.of(
          Trace.COMBINATION,
          "Each combination of the listed values has a number; trace.csv gives its settings.",
          StudyTables.HIGH,
          "Over the replicas, mean is the mean norm of the gradient (under L1 or a constraint, of the gradient mapping),\n"
              + "low and high are its 95% confidence limits, and objective is the mean of f.",
          Measurements.BATCH_ESTIMATE,
          "squared_norm_estimate is the batches' unbiased estimate of |grad f|^2, so noise can take it below 0.");

  private final Training training;
  private final List<String> columns;
  private final Console console;
  private final Stopwatch silence = new Stopwatch();
  private @Nullable ProgressBar bar;
  private boolean headed;
  private int seen;
  private int shown = -1;

  ProgressView(Training training, List<String> columns, Console console) {
    this.training = training;
    this.columns = columns;
    this.console = console;
  }

  void update() {
    seen = Math.min(seen, training.trace().size()); // A stop may have undone some rows.
    for (; seen < training.trace().size(); seen++) {
      if (seen >= SPACING * shown) {
        show(seen);
      }
    }
    if (silence.seconds() > LONGEST_SILENCE_SECONDS && shown < seen - 1) {
      show(seen - 1);
    } else if (silence.seconds() > LONGEST_SILENCE_SECONDS
        && console.columns() <= 0
        && columns.contains(Measurements.SECONDS)) {
      print(
          name ->
              name.equals(Measurements.SECONDS)
                  ? training.loaded().clock().seconds()
                  : name.equals(Trace.STEP) ? (double) training.solver().steps() : Double.NaN);
    }
    if (console.columns() > 0) {
      if (bar == null) {
        bar = newBar();
      }
      bar.stepTo((long) (BAR_STEPS * training.solver().progress()));
    }
  }

  @Override
  public void close() {
    update();
    if (bar != null) {
      bar.close();
      console.status("");
    }
    if (shown < seen - 1) {
      show(seen - 1);
    }
  }

  /** Starts where the run stands, so that a resumed run's estimate of the time left is right. */
  private ProgressBar newBar() {
    int width = Math.min(console.columns() - 3, WIDEST_BAR); // Room for the echo of ^C.
    return new ProgressBarBuilder()
        .setInitialMax(BAR_STEPS)
        .startsFrom((long) (BAR_STEPS * training.solver().progress()), Duration.ZERO)
        .setUnit("%", BAR_STEPS / 100)
        .continuousUpdate()
        .setStyle(ProgressBarStyle.ASCII)
        .setUpdateIntervalMillis(200)
        .setConsumer(new DelegatingProgressBarConsumer(console::status, width))
        .build();
  }

  private void show(int row) {
    print(name -> training.trace().get(row, name));
    shown = row;
  }

  private void print(ToDoubleFunction<String> row) {
    if (!headed) {
      headed = true;
      columns.stream().filter(KEYS::containsKey).map(KEYS::get).forEach(console::note);
      console.note(columns.stream().map(name -> pad(name, name)).collect(Collectors.joining()));
    }
    console.note(
        columns.stream()
            .map(name -> pad(name, cell(name, row.applyAsDouble(name))))
            .collect(Collectors.joining()));
    silence.set(0);
  }

  private static String cell(String column, double value) {
    String format =
        switch (column) {
          case Trace.STEP, Trace.COMBINATION -> "%.0f";
          case "passes", "seconds" -> "%.2f";
          case "objective" -> "%.9g";
          default -> "%.4g";
        };
    double shown = column.equals(Measurements.GAP) ? Measurements.claimed(value) : value;
    return Double.isNaN(shown) ? "-" : String.format(Locale.ROOT, format, shown);
  }

  private static String pad(String column, String text) {
    int width = column.equals("objective") ? 16 : Math.max(11, column.length() + 2);
    return " ".repeat(Math.max(1, width - text.length())) + text;
  }
}
