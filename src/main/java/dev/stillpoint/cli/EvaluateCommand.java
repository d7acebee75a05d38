package dev.stillpoint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Secrets;
import dev.stillpoint.cli.args.CommandText;
import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.data.dataset.ScoringBlock;
import dev.stillpoint.data.dataset.ScoringData;
import dev.stillpoint.data.scoring.Draft;
import dev.stillpoint.data.scoring.Evaluation;
import dev.stillpoint.data.scoring.Overlap;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.metrics.ExplicitReferences;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.folder.RunFolder;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.report.ModelSummary;
import dev.stillpoint.run.report.Page;
import dev.stillpoint.run.report.QualityPage;
import dev.stillpoint.run.report.QualitySummary;
import dev.stillpoint.stats.inference.Inference;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;

/** {@code stillpoint evaluate}. */
final class EvaluateCommand implements Command {
  private static final String NAME = "evaluate";

  /** The page to write, if any. */
  public record Output(@Nullable String report) implements Options<Output> {}

  private record Summary(
      @JsonUnwrapped QualitySummary quality, @JsonUnwrapped ModelSummary model) {}

  @Override
  public Usage usage() {
    return new Usage(
        NAME,
        "DATA --model DIR [options]",
        "Measures how well a model predicts labelled rows.",
        "examples/churn.csv --model runs/churn --threshold 0.3",
        List.of(ScoringOptions.DEFAULTS, new Output(null)),
        Flags.EVALUATE);
  }

  @Override
  public int run(Invocation call) throws IOException {
    ScoringOptions options = call.options(ScoringOptions.class);
    Model model = options.readModel(call);
    Threshold threshold = options.thresholdOf(model);
    String report = call.options(Output.class).report();
    if (report != null) {
      requireReplaceable(report, call);
    }
    ExplicitReferences explicit = ExplicitReferences.of(model);
    Model wide = explicit.model();
    // A page reads the features again, and so do a regression's sums by level.
    Model rest = report == null && !model.labels().classes().isEmpty() ? wide.overMargin() : null;
    try (ScoringData data =
        options.load(call, wide, model.labels(), List.of(), null, rest != null)) {
      JavaRDD<Block> blocks = data.blocks().map(ScoringBlock::block);
      Quality quality =
          Evaluation.of(rest == null ? wide : rest, threshold, blocks).withRows(data.rows());
      print(call, model, QualitySummary.of(quality));
      if (report != null) {
        String source = Secrets.hideInUrl(call.data());
        int features = model.architecture().features();
        Page page =
            new Page(
                new Page.About(
                    NAME,
                    source,
                    data.rows(),
                    features,
                    RunSummary.VERSION,
                    CommandText.of(NAME, source, call.given())));
        double[] deviations = Evaluation.deviations(wide.mapping().size(), blocks);
        QualityPage.fill(
            page, model, quality, explicit.ofOriginal(deviations), inference(call, options, model));
        Path path = Locations.path(report);
        Configuration conf = call.spark().hadoopConfiguration();
        try (Draft draft = new Draft(path, conf)) {
          try (OutputStream out = Storage.fileSystem(path, conf).create(draft.path())) {
            page.write(out, Flag::spell);
          }
          draft.publish();
        }
        call.console().note("The report is " + report);
      }
    }
    return ExitStatus.DONE;
  }

  private static void print(Invocation call, Model model, QualitySummary quality) {
    List<String> classes = model.labels().classes();
    if (classes.size() == 2 && quality.metrics().auc() == null) {
      call.console().note("All rows are of one class, so there is no AUC or average precision.");
    }
    if (quality.lift() != null
        && quality.lift().gini() == null
        && model.architecture().loss().hasLogLink()) {
      call.console().note("All labels are 0, so there is no Gini index.");
    } else if (classes.isEmpty() && quality.metrics().r2() == null) {
      call.console().note("All rows have the same label, so there is no R².");
    }
    call.print(new Summary(quality, ModelSummary.of(model)), quality.inWords(model));
  }

  /** The standard errors of a model with a log link, if its run's summary is beside it. */
  private static @Nullable Inference inference(Invocation call, ScoringOptions options, Model model)
      throws IOException {
    Path summary = new Path(Locations.path(options.model()), RunFolder.SUMMARY);
    FileSystem files = Storage.fileSystem(summary, call.spark().hadoopConfiguration());
    if (!model.architecture().loss().hasLogLink() || !files.exists(summary)) {
      return null;
    }
    try (InputStream in = files.open(summary)) {
      JsonNode found = Json.parse(in.readAllBytes()).path("inference");
      boolean fits = found.path("coefficients").size() == model.parameters().length;
      return fits ? Json.read(found, Inference.class) : null;
    }
  }

  /** Only an earlier page of this command is replaced. */
  private static void requireReplaceable(String report, Invocation call) throws IOException {
    Path path = Locations.path(report);
    FileSystem files = Storage.fileSystem(path, call.spark().hadoopConfiguration());
    if (new Overlap(path, files.getConf()).withGlob(call.data())) {
      throw new InputException(
          "--report %s would become part of the data. Choose a path outside it.".formatted(report));
    } else if (files.exists(path)
        && !(files.getFileStatus(path).isFile() && isOwnPage(files, path))) {
      throw new InputException(
          "--report %s exists and is not a page of evaluate, so it is never replaced. Choose another file."
              .formatted(report));
    }
  }

  private static boolean isOwnPage(FileSystem files, Path path) throws IOException {
    try (InputStream in = files.open(path)) {
      String start = new String(in.readNBytes(1024), UTF_8);
      return start.isEmpty() || start.contains("<title>Stillpoint " + NAME + ":");
    }
  }
}
