package dev.stillpoint.cli;

import dev.stillpoint.Secrets;
import dev.stillpoint.dataset.ScoringData;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.report.Json;
import dev.stillpoint.scoring.Destination;
import dev.stillpoint.scoring.Predictions;
import dev.stillpoint.training.DataOptions;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Values;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;

/** {@code stillpoint predict}. */
final class PredictCommand implements Command {
  private static final Option<String> OUT =
      Option.of(
          "out",
          "PATH",
          Values::nonEmpty,
          "One CSV file if PATH ends in .csv, else a Parquet folder. Required.");
  private static final Option<Boolean> OVERWRITE =
      Option.flag("overwrite", "Replace PATH, once the new predictions are whole.");
  private static final Option<List<String>> KEEP =
      Option.of(
              "keep",
              "A,B,...",
              Values.listOf(Values::nonEmpty),
              "Columns of DATA to copy beside the predictions.")
          .repeated();

  private record Summary(
      long rows,
      String out,
      String format,
      List<String> columns,
      long unknownValues,
      long unseenCategories) {}

  @Override
  public String name() {
    return "predict";
  }

  @Override
  public String synopsis() {
    return "DATA --model DIR --out PATH [options]";
  }

  @Override
  public String purpose() {
    return "Writes a model's prediction for each row, in row order.";
  }

  @Override
  public String example() {
    return "examples/churn.csv --model runs/churn --out predictions.csv --keep churned";
  }

  @Override
  public List<OptionGroup> options() {
    return List.of(
        OptionGroup.of("Model", ScoringOptions.MODEL, ScoringOptions.THRESHOLD),
        OptionGroup.of("Output", OUT, OVERWRITE, KEEP),
        OptionGroup.of("Data", DataOptions.FORMAT, DataOptions.MISSING));
  }

  @Override
  public int run(Invocation call) throws IOException {
    Options options = call.options();
    String out = options.get(OUT);
    List<String> keep = options.find(KEEP).orElse(List.of()).stream().distinct().toList();
    Model model = ScoringOptions.model(call);
    Threshold threshold = ScoringOptions.threshold(options, model);
    Configuration conf = call.spark().hadoopConfiguration();
    try (Destination destination =
            Destination.open(
                out, options.get(OVERWRITE), call.data(), options.get(ScoringOptions.MODEL), conf);
        ScoringData data = ScoringOptions.load(call, model, null, keep)) {
      Predictions.write(model, threshold, data, keep, destination);
      Summary summary =
          new Summary(
              data.rows(),
              Secrets.hideInUrl(out),
              destination.isCsv() ? "CSV" : "Parquet",
              Predictions.header(model, keep),
              data.unknownValues(),
              data.unseenCategories());
      call.console().result(options.get(CommonOptions.JSON) ? Json.text(summary) : text(summary));
    }
    return ExitStatus.DONE;
  }

  private static String text(Summary summary) {
    return String.format(
        Locale.ROOT,
        "Wrote %,d prediction%s to %s as %s.",
        summary.rows(),
        summary.rows() == 1 ? "" : "s",
        summary.out(),
        summary.format());
  }
}
