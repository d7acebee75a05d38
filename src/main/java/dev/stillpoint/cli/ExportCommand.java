package dev.stillpoint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.scoring.Destination;
import dev.stillpoint.export.Dialect;
import dev.stillpoint.export.Export;
import dev.stillpoint.export.ExportOptions;
import dev.stillpoint.export.SqlOptions;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.TableRules;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** {@code stillpoint export}. */
final class ExportCommand implements Command {
  /** The model, how it is to score, and where it goes. */
  public record Request(
      String model,
      @Nullable Double threshold,
      ReadOptions.Missing missing,
      List<String> missingValue,
      String out,
      boolean overwrite,
      @Nullable Dialect dialect,
      @Nullable String table,
      List<String> keep)
      implements Options<Request> {}

  private record Summary(String out, String format, long bytes) {}

  @Override
  public Usage usage() {
    return new Usage(
        "export",
        "--model DIR --out FILE [options]",
        "Writes a model as SQL or ONNX, from the raw columns to the prediction.",
        "--model runs/churn --out churn.sql --dialect duckdb --table customers --keep id",
        List.of(Options.defaults(Request.class)),
        Flags.EXPORT);
  }

  @Override
  public int run(Invocation call) throws IOException {
    Request request = call.options(Request.class);
    SqlOptions sql = sqlOptions(request);
    Configuration conf = call.hadoop();
    Model model = withMissing(Storage.read(Locations.path(request.model()), conf), request);
    ExportOptions options =
        new ExportOptions(
            request.threshold() == null ? Threshold.EVEN : model.threshold(request.threshold()),
            List.of(),
            ExportOptions.DEFAULTS.features(),
            request.missing() == ReadOptions.Missing.ERROR);
    try (Destination file = Destination.file(request.out(), request.overwrite(), conf)) {
      byte[] bytes =
          sql == null
              ? Export.onnx(model, options)
              : Export.sql(model, options, sql).getBytes(UTF_8);
      file.write(bytes);
      String format = sql == null ? "ONNX" : "SQL for " + sql.dialect().title();
      Summary summary = new Summary(Secrets.hideInUrl(request.out()), format, bytes.length);
      call.print(summary, "Wrote the model to %s as %s.".formatted(summary.out(), format));
    }
    return ExitStatus.DONE;
  }

  private static Model withMissing(Model model, Request request) {
    TableRules rules = model.mapping().rules();
    Map<String, CellRules> columns = new HashMap<>(rules.columns());
    columns.replaceAll((name, own) -> own.withMissing(request.missingValue()));
    return new Model(
        model.architecture(),
        model.parameters(),
        model
            .mapping()
            .with(new TableRules(rules.usual().withMissing(request.missingValue()), columns)),
        model.labels(),
        model.provenance(),
        model.offsets(),
        null);
  }

  /** Null for ONNX. */
  private static @Nullable SqlOptions sqlOptions(Request request) {
    String out = request.out().toLowerCase(Locale.ROOT);
    if (out.endsWith(".sql")) {
      return new SqlOptions(
          Objects.requireNonNullElse(request.dialect(), Dialect.SPARK),
          Objects.requireNonNullElse(request.table(), "data"),
          request.keep());
    } else if (!out.endsWith(".onnx")) {
      throw new InputException(
          "%s %s must end in .sql or .onnx, which chooses the format."
              .formatted(Setting.OUT, request.out()));
    }
    for (Setting setting : List.of(Setting.DIALECT, Setting.TABLE, Setting.KEEP)) {
      if (request.settings().containsKey(setting)) {
        throw new InputException(
            "%s is for SQL. Leave it out, or end %s in .sql.".formatted(setting, Setting.OUT));
      }
    }
    return null;
  }
}
