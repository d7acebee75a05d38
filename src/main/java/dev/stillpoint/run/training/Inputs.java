package dev.stillpoint.run.training;

import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.DataLoader;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.TrainingData;
import dev.stillpoint.data.rows.ClassCounts;
import dev.stillpoint.data.rows.LabelAdvice;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.run.options.TrainOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * What a run reads: the rows, cached, and the earlier models that its options name.
 *
 * @param options as given, with the column settings of the prior added
 * @param snapshots the state in which each table with a log was read, by its name
 * @param earlierRelease whether the run began under an earlier release. It then keeps the plans of
 *     KR23's corollary, and a study keeps each method's own schedule and one start for all replicas
 */
public record Inputs(
    TrainingData data,
    TrainOptions options,
    WarmStart.Models models,
    Map<String, String> snapshots,
    boolean earlierRelease)
    implements AutoCloseable {
  /** Reads the files at a path, and tables as they were at these snapshots. */
  public static Inputs read(
      JavaSparkContext spark,
      String path,
      TrainOptions given,
      Map<String, String> snapshots,
      Consumer<String> notes) {
    WarmStart.Models models = models(given, spark.hadoopConfiguration());
    TrainOptions options = models.complete(given, PriorColumns.ROLES, notes);
    DataLoader loader = models.loader(spark, options, snapshots);
    TrainingData data = loader.load(path, options.objective().loss(), options.validation());
    loader
        .snapshots()
        .forEach(
            (table, snapshot) -> notes.accept(table + " is read at snapshot " + snapshot + "."));
    return new Inputs(data, options, models, loader.snapshots(), false);
  }

  /** The same where no loss is given: it is softmax if the labels or the prior call for that. */
  public static Inputs readAnyClasses(
      JavaSparkContext spark,
      String path,
      TrainOptions given,
      Map<String, String> snapshots,
      Consumer<String> notes) {
    TrainOptions many = given.with(Setting.LOSS, Losses.SOFTMAX);
    if (given.objective().prior() != null) {
      Model prior = WarmStart.read(given, spark.hadoopConfiguration()).prior();
      boolean softmax = prior != null && prior.architecture().loss().equals(Losses.SOFTMAX);
      return read(spark, path, softmax ? many : given, snapshots, notes);
    }
    try {
      return read(spark, path, given, snapshots, notes);
    } catch (ClassCounts.ThirdClass third) {
      if (given.data().positive() != null || !given.data().offsets().isNone()) {
        throw third;
      }
      Inputs inputs = read(spark, path, many, snapshots, notes);
      PackedDataset rows = inputs.data.training();
      if (!LabelAdvice.areManyClasses(rows.labels().classes(), rows.inputRows())) {
        inputs.close();
        throw third;
      }
      notes.accept(
          "There are more than two classes, so the loss is softmax. To predict a number, use %s squared, or poisson for a count."
              .formatted(Setting.LOSS));
      return inputs;
    }
  }

  /** Over rows that the {@link #loader} has read. The {@link DataOptions} play no further part. */
  public static Inputs of(TrainingData data, TrainOptions given, Consumer<String> notes) {
    WarmStart.Models models =
        models(given, data.training().shards().context().hadoopConfiguration());
    return new Inputs(data, models.complete(given, List.of(), notes), models, Map.of(), false);
  }

  /** What reads the rows for {@link #of}. */
  public static DataLoader loader(JavaSparkContext spark, TrainOptions options) {
    WarmStart.Models models =
        WarmStart.read(options.with(Setting.INIT, null), spark.hadoopConfiguration());
    return models.loader(spark, models.complete(options, List.of(), note -> {}), Map.of());
  }

  private static WarmStart.Models models(TrainOptions given, Configuration conf) {
    given.check();
    WarmStart.Models models = WarmStart.read(given, conf);
    models.requireLoss(given);
    return models;
  }

  public Inputs with(TrainOptions others) {
    return new Inputs(data, others, models, snapshots, earlierRelease);
  }

  public Inputs ofEarlierRelease() {
    return new Inputs(data, options, models, snapshots, true);
  }

  /** A second copy of a table's rows, with these features in place of those that were learnt. */
  public Inputs under(FeatureMapping features) {
    return new Inputs(
        data.readAgain(options.reading(), features, options.validation()),
        options,
        models,
        snapshots,
        earlierRelease);
  }

  /** The training rows, and the validation rows if there are some. */
  List<PackedDataset> dataSets() {
    return Stream.of(data.training(), data.validation()).filter(Objects::nonNull).toList();
  }

  /** A hash of each set of rows, by what the set is. */
  public Map<String, String> fingerprints() {
    PackedDataset training = data.training();
    List<Object> names = new ArrayList<>(training.labels().classes());
    names.add(training.mapping().firstIndex());
    training
        .mapping()
        .columns()
        .forEach(column -> names.add(List.of(column.name(), column.categories())));
    Map<String, String> hashes = new LinkedHashMap<>();
    hashes.put("data", training.fingerprint() + "-" + Integer.toHexString(names.hashCode()));
    if (data.validation() != null) {
      hashes.put("validation data", data.validation().fingerprint());
    }
    return hashes;
  }

  /** Drops the rows from the cache. */
  @Override
  public void close() {
    data.close();
  }
}
