package dev.stillpoint.cli;

import dev.stillpoint.Options;
import dev.stillpoint.Secrets;
import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.data.dataset.ScoringData;
import dev.stillpoint.data.scoring.Destination;
import dev.stillpoint.data.scoring.Predictions;
import dev.stillpoint.model.Explainer;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.features.HashedShares;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** {@code stillpoint predict}. */
final class PredictCommand implements Command {
  /** Where the predictions go, and the columns to copy beside them. */
  public record Output(String out, boolean overwrite, List<String> keep, @Nullable Integer explain)
      implements Options<Output> {}

  private record Summary(
      long rows,
      String out,
      String format,
      List<String> columns,
      long unknownValues,
      long unseenCategories) {}

  @Override
  public Usage usage() {
    return new Usage(
        "predict",
        "DATA --model DIR --out PATH [options]",
        "Writes a model's prediction for each row, in row order.",
        "examples/churn.csv --model runs/churn --out predictions.csv --keep churned",
        List.of(ScoringOptions.DEFAULTS, Options.defaults(Output.class)),
        Flags.PREDICT);
  }

  @Override
  public int run(Invocation call) throws IOException {
    ScoringOptions options = call.options(ScoringOptions.class);
    Output output = call.options(Output.class);
    String out = output.out();
    List<String> keep = output.keep().stream().distinct().toList();
    Model model = options.readModel(call);
    Threshold threshold = options.thresholdOf(model);
    int reasons = 0;
    HashedShares shares = null;
    if (output.explain() != null) {
      Explainer explainer = new Explainer(model);
      reasons = Math.min(output.explain(), explainer.terms());
      shares = explainer.shares();
    }
    Model rest = reasons == 0 ? model.overMargin() : null;
    Configuration conf = call.spark().hadoopConfiguration();
    try (Destination destination =
            Destination.open(out, output.overwrite(), call.data(), options.model(), conf);
        ScoringData data = options.load(call, model, null, keep, shares, rest != null)) {
      Predictions.write(rest == null ? model : rest, threshold, data, keep, reasons, destination);
      Summary summary =
          new Summary(
              data.rows(),
              Secrets.hideInUrl(out),
              destination.isCsv() ? "CSV" : "Parquet",
              Predictions.header(model, keep, reasons),
              data.unknownValues(),
              data.unseenCategories());
      call.print(summary, text(summary));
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
