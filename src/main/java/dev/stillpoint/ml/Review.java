package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.data.scoring.Evaluation;
import dev.stillpoint.data.sql.SqlColumn;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.FrameBlocks;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Offsets;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.metrics.ExplicitReferences;
import dev.stillpoint.model.metrics.Quality;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.report.Page;
import dev.stillpoint.run.report.QualityPage;
import dev.stillpoint.run.report.QualitySummary;
import dev.stillpoint.stats.inference.Inference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.jspecify.annotations.Nullable;

/** What {@code stillpoint evaluate} says of a model on some rows. They are read on first use. */
public final class Review {
  private final StillpointParams<?> stage;
  private final Model model;
  private final @Nullable Inference inference;
  private final Dataset<?> rows;
  private @Nullable Found found;

  @SuppressWarnings("ArrayRecordComponent")
  private record Found(Quality quality, double[] deviations) {}

  /** The stage gives the columns and the threshold, and must not change afterwards. */
  Review(StillpointParams<?> stage, Model model, @Nullable Inference inference, Dataset<?> rows) {
    this.stage = stage;
    this.model = model;
    this.inference = inference;
    this.rows = rows;
  }

  /** The figures that {@code evaluate} gives as JSON. */
  public QualitySummary quality() {
    return QualitySummary.of(found().quality);
  }

  /** The page that {@code evaluate} can write. */
  public String report() {
    Found all = found();
    Page page =
        new Page(
            new Page.About(
                "evaluate",
                "a DataFrame",
                all.quality.metrics().rows(),
                all.deviations.length,
                RunSummary.VERSION,
                "model.evaluate(rows)"));
    QualityPage.fill(page, model, all.quality, all.deviations, inference);
    return FitRecord.text(out -> page.write(out, ParamNames::spell));
  }

  /** The figures and tables, as {@code evaluate} prints them. */
  @Override
  public String toString() {
    return quality().inWords(model);
  }

  /** All three forms in one JSON object, for Python. */
  String texts() {
    return Json.text(Map.of("result", quality(), "words", toString(), "report", report()));
  }

  private synchronized Found found() {
    if (found == null) {
      found = ParamNames.inRefusals(this::measure);
    }
    return found;
  }

  private Found measure() {
    Threshold threshold = threshold();
    ExplicitReferences explicit = ExplicitReferences.of(model);
    Model wide = explicit.model();
    try (Cache<Block> cache = Cache.of(blocks(wide)).keep()) {
      JavaRDD<Block> blocks = cache.rdd();
      Quality quality = Evaluation.of(wide, threshold, blocks);
      long count = Rdds.collect(blocks.map(Review::inputRows)).stream().reduce(0L, Long::sum);
      double[] deviations = Evaluation.deviations(wide.mapping().size(), blocks);
      return new Found(quality.withRows(count), explicit.ofOriginal(deviations));
    }
  }

  private static long inputRows(Block block) {
    return IntStream.range(0, block.labels().length).filter(r -> !block.continuesRow(r)).count();
  }

  private Threshold threshold() {
    Loss loss = model.architecture().loss();
    if (!(stage instanceof ClassifierParams<?> classifier)) {
      return Threshold.EVEN;
    } else if (loss.isBinary()) {
      return new Threshold(ClassifierParams.marginOf(classifier, loss));
    } else if (classifier.isSet(classifier.thresholds())) {
      throw new InputException(
          "These figures are of the most likely class. Clear thresholds, or use MLlib's metrics.");
    }
    return Threshold.EVEN;
  }

  private JavaRDD<Block> blocks(Model wide) {
    VectorModel vectors = new VectorModel(wide);
    LabelledRows labelled = vectors.labelled(stage, rows);
    boolean made = vectors.needsVectors(stage, rows.schema());
    Dataset<Row> frame = made ? vectors.withVectors(stage, labelled.rows()) : labelled.rows();
    Offsets offsets = VectorModel.offsetsOf(stage);
    List<Column> columns = new ArrayList<>();
    columns.add(frame.col(made ? FeatureVectors.COLUMN : stage.getFeaturesCol()));
    columns.add(frame.col(labelled.label()));
    columns.add(labelled.weight().isEmpty() ? functions.lit(1.0) : frame.col(labelled.weight()));
    offsets.names().forEach(name -> columns.add(SqlColumn.find(frame.schema(), name).in(frame)));
    Dataset<Row> cells = frame.select(columns.toArray(Column[]::new));
    boolean skips = StageOptions.guards(stage).skips();
    return Rdds.foreign(Jobs.run(frame.sparkSession().sparkContext(), cells::rdd))
        .toJavaRDD()
        .mapPartitions(
            new FrameBlocks(
                wide.mapping().size(), wide.architecture().loss(), wide.labels(), offsets, skips));
  }
}
