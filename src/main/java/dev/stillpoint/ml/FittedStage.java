package dev.stillpoint.ml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FitRecord;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.model.Model;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.report.Coefficients;
import dev.stillpoint.stats.inference.Inference;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.stream.Streams;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.linalg.DenseMatrix;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.HasTrainingSummary;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.Option;

/**
 * What every model stage has.
 *
 * @param <M> the stage itself
 * @param <T> its training summary
 */
public interface FittedStage<M, T extends TrainingSummary>
    extends StillpointParams<M>, Attributes, HasTrainingSummary<T>, MLWritable {
  /** The model as the command line and plain Java know it. */
  Model model();

  /** The summary of the fit that made this model from these rows. */
  T summaryOf(FitRecord fit, Dataset<?> rows);

  /** What {@code stillpoint evaluate} says of the model on some labelled rows. */
  default Review review(Dataset<?> rows) {
    Inference inference = hasSummary() ? summary().record().inference() : null;
    return new Review((StillpointParams<?>) copy(ParamMap.empty()), model(), inference, rows);
  }

  /** MLlib's metrics on some labelled rows. */
  Object evaluate(Dataset<?> rows);

  /** For Python: {@link #evaluate(Dataset)} under the parameters that it sends. */
  @Attribute
  default Object evaluate(String params, Dataset<?> rows) throws IOException {
    return under(Json.parse(params.getBytes(UTF_8))).evaluate(rows);
  }

  /** For Python: {@link #review} likewise. */
  @Attribute
  default String reviewTexts(String params, Dataset<?> rows) throws IOException {
    return under(Json.parse(params.getBytes(UTF_8))).review(rows).texts();
  }

  /**
   * A copy with these parameters, where null unsets one. The JVM does not see by itself what Python
   * has set since the fit.
   */
  private FittedStage<?, ?> under(JsonNode params) {
    FittedStage<?, ?> stage = (FittedStage<?, ?>) copy(ParamMap.empty());
    for (Map.Entry<String, JsonNode> given : params.properties()) {
      Param<Object> param = stage.getParam(given.getKey());
      stage.clear(param);
      if (!given.getValue().isNull()) {
        stage.set(param, param.jsonDecode(given.getValue().toString()));
      }
    }
    return stage;
  }

  @Override
  default T summary() {
    if (!hasSummary()) {
      throw new IllegalStateException("A model that was loaded has no training summary.");
    }
    return trainingSummary().get();
  }

  /** The text of {@code coefficients.csv}. */
  @Attribute
  default String coefficientsCsv() {
    return FitRecord.csv(
        csv ->
            Coefficients.write(model(), hasSummary() ? summary().record().inference() : null, csv));
  }

  /**
   * One SELECT that scores the rows of a table as this stage does.
   *
   * @param dialect spark, duckdb or postgresql
   * @param keep columns to copy beside the predictions
   */
  default String toSql(String dialect, String table, String... keep) {
    return new StageExport(this, model()).sql(dialect, table, List.of(keep));
  }

  /** The bytes of an ONNX file that scores rows as this stage does. */
  default byte[] toOnnx() {
    return new StageExport(this, model()).onnx();
  }

  /** For Python: {@link #toSql}, or without a dialect {@link #toOnnx} in Base64. */
  @Attribute
  default String exported(String json) throws IOException {
    JsonNode request = Json.parse(json.getBytes(UTF_8));
    FittedStage<?, ?> stage = under(request.path("params"));
    return request.has("dialect")
        ? stage.toSql(
            request.path("dialect").asText(),
            request.path("table").asText(),
            Streams.of(request.path("keep")).map(JsonNode::asText).toArray(String[]::new))
        : Base64.getEncoder().encodeToString(stage.toOnnx());
  }

  @Override
  default MLWriter write() {
    return StageFiles.writer(this, model());
  }

  /** From 4.1 on, a Connect server calls this, so that it can drop the model from its memory. */
  default void saveSummary(String localFolder) {
    Uncheck.run(() -> summary().record().write(StageFiles.local(localFolder), new Configuration()));
  }

  /** The counterpart of {@link #saveSummary}. */
  default void loadSummary(String localFolder, Dataset<Row> rows) {
    Path folder = StageFiles.local(localFolder);
    FitRecord fit = Uncheck.get(() -> FitRecord.read(folder, new Configuration(), model()));
    setSummary(Option.apply(summaryOf(fit, rows)));
  }

  /** A row for each output, stored row by row as MLlib's models require. */
  @Attribute
  default Matrix coefficientMatrix() {
    Architecture shape = linear();
    double[] values = new double[shape.weights()];
    int k = shape.outputs();
    for (int i = 0; i < values.length; i++) {
      values[(i % k) * shape.features() + i / k] = model().parameters()[i];
    }
    return new DenseMatrix(k, shape.features(), values, true);
  }

  @Attribute
  default Vector interceptVector() {
    Architecture shape = linear();
    // Without an intercept the range is past the end, and so is filled with zeros.
    return Vectors.dense(
        Arrays.copyOfRange(
            model().parameters(), shape.weights(), shape.weights() + shape.outputs()));
  }

  @Attribute
  default Vector coefficients() {
    return Vectors.dense(Arrays.copyOf(model().parameters(), singleOutput().weights()));
  }

  @Attribute
  default double intercept() {
    return singleOutput().intercept() ? interceptVector().apply(0) : 0;
  }

  private Architecture singleOutput() {
    if (linear().outputs() > 1) {
      throw new IllegalStateException(
          "A multinomial model has a coefficientMatrix and an interceptVector instead.");
    }
    return linear();
  }

  private Architecture linear() {
    if (!model().architecture().isLinear()) {
      throw new IllegalStateException("A network has no linear coefficients.");
    }
    return model().architecture();
  }
}
