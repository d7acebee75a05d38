package dev.stillpoint.connect;

import dev.stillpoint.InputException;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.ml.FittedStage;
import dev.stillpoint.ml.Fitting;
import dev.stillpoint.ml.param.FrameEstimator;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.FitStatus;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.folder.RunFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.Model;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;
import scala.util.Try;

/**
 * Does one piece of work for Python, which can watch it and cancel it from another thread. It is a
 * model only because that is the kind of object that a Connect server keeps and calls. It has
 * nothing to save, and is "loaded" from any path.
 */
public final class Bridge extends Model<Bridge> implements Attributes, MLWritable {
  private static final long serialVersionUID = 1L;
  private static final List<String> INPUT_COLUMNS =
      List.of(
          "featuresCol",
          "labelCol",
          "weightCol",
          "offsetCol",
          "exposureCol",
          "foldCol",
          "groupCol");

  private final transient FitStatus status = new FitStatus();
  private transient @Nullable Thread worker;
  private transient boolean cancelled;
  private transient String summaries = "[]";

  public static Bridge load(String path) {
    return new Bridge();
  }

  public static MLReader<Bridge> read() {
    return new MLReader<Bridge>() {
      @Override
      public Bridge load(String path) {
        return new Bridge();
      }

      @SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"})
      public Object loadFromLocal(String path) {
        return new Bridge();
      }
    };
  }

  /** A model for each of the {@link StageRequest}'s parameter maps. */
  @Attribute
  public Model<?>[] fit(String json, Dataset<?> rows) throws IOException {
    StageRequest request = new StageRequest(json);
    Estimator<?> estimator = request.estimator();
    List<ParamMap> given = request.paramMaps(estimator);
    given.forEach(map -> requireColumns(estimator.copy(map), rows));
    var maps = CollectionConverters.asScala(given).toSeq();
    Model<?>[] models =
        work(() -> CollectionConverters.asJava(estimator.fit(rows, maps)).toArray(Model<?>[]::new));
    summaries =
        Arrays.stream(models)
            .map(model -> ((FittedStage<?, ?>) model).summary().file(RunFolder.SUMMARY))
            .collect(Collectors.joining(",", "[", "]"));
    return models;
  }

  /**
   * The {@code summary.json} of each model of the last fit. A Connect server drops a large model
   * from its memory at once, and the model's own summary with it.
   */
  @Attribute
  public String summaries() {
    return summaries;
  }

  @Attribute
  public String plan(String json, Dataset<?> rows) throws IOException {
    StageRequest request = new StageRequest(json);
    return Json.text(work(() -> Fitting.plan(single(request, rows), rows, request.settings())));
  }

  @Attribute
  public String study(String json, Dataset<?> rows) throws IOException {
    StageRequest request = new StageRequest(json);
    return Json.text(work(() -> Fitting.study(single(request, rows), rows, request.settings())));
  }

  @Attribute
  public String progress() {
    return status.line();
  }

  /** Interrupts the work, even if it has yet to begin. Connect takes no method without a result. */
  @Attribute
  public synchronized boolean cancel() {
    cancelled = true;
    if (worker != null) {
      worker.interrupt();
    }
    return true;
  }

  private static FrameEstimator<?> single(StageRequest request, Dataset<?> rows) {
    if (request.estimator() instanceof FrameEstimator<?> stage) {
      requireColumns(stage, rows);
      return stage;
    }
    throw new InputException("Plans and studies are of a stage that makes a single fit.");
  }

  /** Spark's own refusal would not name the parameter. A table's reader checks what is set. */
  private static void requireColumns(Params stage, Dataset<?> rows) {
    List<String> needed = INPUT_COLUMNS;
    if (stage instanceof StillpointParams<?> columns && columns.readsColumns(rows.schema())) {
      needed = stage.isSet(stage.getParam("labelCol")) ? List.of() : List.of("labelCol");
    }
    for (String param : needed) {
      boolean defined = stage.hasParam(param) && stage.isDefined(stage.getParam(param));
      String name = defined ? stage.getOrDefault(stage.getParam(param)).toString() : "";
      if (!name.isEmpty() && Try.apply(() -> rows.col(name)).isFailure()) {
        throw new InputException(
            "The DataFrame has no column %s, which %s names. Its columns are %s."
                .formatted(Cells.quote(name), param, Phrases.list(List.of(rows.columns()))));
      }
    }
  }

  private <T> T work(Supplier<T> work) {
    synchronized (this) {
      if (cancelled) {
        throw new CancellationException("Training was interrupted.");
      }
      worker = Thread.currentThread();
    }
    try {
      return status.watch(work);
    } finally {
      synchronized (this) {
        worker = null;
        if (cancelled) { // The thread is the server's, and has yet to send the answer.
          Thread.interrupted();
        }
      }
    }
  }

  /** What a Connect server asks from 4.1 on. It keeps a model of no size in its memory. */
  public long estimatedSize() {
    return 0;
  }

  @Override
  public String uid() {
    return "stillpointBridge";
  }

  @Override
  public Bridge copy(ParamMap extra) {
    return this;
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return schema;
  }

  @Override
  public Dataset<Row> transform(Dataset<?> rows) {
    return rows.toDF();
  }

  @Override
  public MLWriter write() {
    return new MLWriter() {
      @Override
      public void saveImpl(String path) {
        throw new UnsupportedOperationException("A bridge has nothing to save.");
      }

      @SuppressWarnings({"UnusedMethod", "UnusedVariable", "EffectivelyPrivate"})
      public void saveToLocal(String path) throws IOException {
        Files.createDirectories(Path.of(path));
      }
    };
  }
}
