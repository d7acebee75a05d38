package dev.stillpoint.data.dataset;

import dev.stillpoint.InputException;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.ReadTarget.LabelRules;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.data.sql.FrameColumns;
import dev.stillpoint.data.sql.FrameSource;
import dev.stillpoint.data.sql.SqlTable;
import dev.stillpoint.data.table.TableSource;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.EarlierFeatures;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongToIntFunction;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Loads files and DataFrames. A path is a file, a folder or a glob on any Hadoop file system, or
 * what its format makes of it. A fault in the input is an {@link InputException} that names its
 * place, and leaves nothing cached.
 */
public final class DataLoader {
  private final JavaSparkContext spark;
  private final ReadOptions options;
  private final Map<String, String> earlier;
  private final Map<String, String> snapshots = new HashMap<>();
  private @Nullable DefaultPartitions cluster;
  private EarlierFeatures kept = EarlierFeatures.NONE;

  /** The features of the rows to train on, if they are not to be learnt. */
  private @Nullable FeatureMapping fixed;

  private @Nullable HashedShares shares;
  private @Nullable Shared<double[]> weights;

  public DataLoader(JavaSparkContext spark, ReadOptions options) {
    this(spark, options, Map.of());
  }

  /** Reads the tables that an earlier loader's {@link #snapshots} name as they were then. */
  public DataLoader(JavaSparkContext spark, ReadOptions options, Map<String, String> earlier) {
    this.spark = spark;
    this.options = options;
    this.earlier = earlier;
  }

  /** Has the rows to train on keep the features of an earlier model. */
  public DataLoader keeping(EarlierFeatures features) {
    kept = features;
    return this;
  }

  /** Has the rows to score carry these shares, unless they are null. */
  public DataLoader carrying(@Nullable HashedShares wanted) {
    shares = wanted;
    return this;
  }

  /** Has each row to score kept as its margin under these weights, unless they are null. */
  public DataLoader reducing(double @Nullable [] under) {
    weights = under == null ? null : Shared.of(spark.sc(), under);
    return this;
  }

  /** The state in which each table with a log has been read, by its name without secrets. */
  public Map<String, String> snapshots() {
    return Map.copyOf(snapshots);
  }

  /** Loads rows to train on, and learns their features and classes. */
  public PackedDataset load(String path, Loss loss) {
    return load(path, loss, Validation.NONE).training();
  }

  /** Loads rows to train on and rows to validate on. */
  public TrainingData load(String path, Loss loss, Validation validation) {
    Labels.Kind kind = ReadTarget.labelKindOf(loss);
    checkOptions(kind);
    LocatedInput input = locate(path, false);
    if (validation instanceof Validation.Files files) {
      refuseOverlap(input, locate(files.path(), true));
    }
    try (ParsedInput parsed = parse(input, learning(loss))) {
      List<String> notes = new ArrayList<>(parsed.source().notes());
      FeatureMapping mapping = parsed.mapping();
      if (mapping.kind() == FeatureMapping.Kind.INDICES && mapping.firstIndex() == 0) {
        notes.add("The feature indices start at 0.");
      }
      Labels labels = parsed.classes().toLabels(parsed.source(), options, notes);
      TrainingData data = split(parsed, false, labels, validation, notes);
      return data.from((other, features, held) -> again(other, features).load(path, loss, held));
    }
  }

  /**
   * Loads a DataFrame, whose class c is the label c.
   *
   * @param loss null for two classes if the labels allow it, and otherwise more
   */
  public TrainingData load(
      Dataset<Row> frame, FrameColumns columns, @Nullable Loss loss, Validation validation) {
    Labels.Kind kind = loss == null ? null : ReadTarget.labelKindOf(loss);
    Labels.Kind read = kind == Labels.Kind.NUMERIC ? kind : Labels.Kind.MULTICLASS;
    checkOptions(read);
    RowSource source = FrameSource.open(frame, columns, read, options);
    ReadTarget target = ReadTarget.learning(read, options.needs().labelRange());
    try (ParsedInput parsed = ParsedInput.of(source, target, cluster().slots())) {
      Labels labels = FrameSource.labels(parsed.classes(), columns, kind);
      return split(parsed, true, labels, validation, new ArrayList<>());
    }
  }

  /**
   * Loads a DataFrame as a table of named columns.
   *
   * @param loss null for two classes if the labels allow it, and otherwise more
   */
  public TrainingData loadTable(Dataset<Row> frame, @Nullable Loss loss, Validation validation) {
    if (loss == null) {
      try {
        return loadTable(frame, Losses.LOGISTIC, validation);
      } catch (InputException e) { // A fault other than a third class comes up again.
        if (options.positive() != null) {
          throw e;
        }
        return loadTable(frame, Losses.SOFTMAX, validation);
      }
    }
    checkOptions(ReadTarget.labelKindOf(loss));
    ReadTarget target = learning(loss);
    RowSource source = TableSource.open(SqlTable.of(FrameSource.NAME, frame), options, target);
    try (ParsedInput parsed = ParsedInput.of(source, target, cluster().slots())) {
      List<String> notes = new ArrayList<>(parsed.source().notes());
      Labels labels = parsed.classes().toLabels(parsed.source(), options, notes);
      TrainingData data = split(parsed, true, labels, validation, notes);
      return data.from(
          (other, features, held) -> again(other, features).loadTable(frame, loss, held));
    }
  }

  private DataLoader again(ReadOptions other, @Nullable FeatureMapping features) {
    DataLoader loader = new DataLoader(spark, other, snapshots);
    loader.fixed = features;
    return loader;
  }

  private PackedDataset loadUnder(String path, DataCoding coding) {
    ReadTarget target = under(coding.mapping(), coding.labels(), List.of());
    try (ParsedInput parsed = parse(locate(path, true), target)) {
      return sharding(parsed, false).dataset(coding, RowSelection.ALL, parsed.notesUnderMapping());
    }
  }

  /**
   * Loads rows to score.
   *
   * @param labels null if the rows' labels and weights are not needed, and may be absent
   * @param keep columns whose text is carried along
   */
  public ScoringData loadForScoring(
      String path, FeatureMapping mapping, @Nullable Labels labels, List<String> keep) {
    ReadTarget target =
        under(mapping, labels, keep).withShares(shares, false).withMarginsUnder(weights);
    return new ScoringData(parse(locate(path, false), target), labels);
  }

  /** Labels between 0 and 1 are rates, unless one of them is named as a class. */
  private ReadTarget learning(Loss loss) {
    double positive = Labels.rate(Objects.toString(options.positive(), ""));
    boolean rates = loss.isBinary() && loss.isProbabilistic() && !(positive > 0 && positive < 1);

    Labels.Kind kind = ReadTarget.labelKindOf(loss);
    var rules = new LabelRules(kind, null, options.labelMap(), rates, loss.range());
    return new ReadTarget(rules, fixed, List.of(), kept, null, false, null);
  }

  private ReadTarget under(FeatureMapping mapping, @Nullable Labels labels, List<String> keep) {
    if (labels == null) {
      return ReadTarget.of(null, mapping, keep);
    }
    checkLabelMap(labels.kind());
    List<String> map = Stream.concat(options.labelMap().stream(), labels.map().stream()).toList();
    return ReadTarget.of(
        new LabelRules(
            labels.kind(), labels, map, labels.admitRates(), options.needs().labelRange()),
        mapping,
        keep);
  }

  private void checkLabelMap(Labels.Kind kind) {
    if (!options.labelMap().isEmpty() && kind == Labels.Kind.NUMERIC) {
      throw new InputException(Setting.LABEL_MAP + " needs a loss for classes. Leave it out.");
    }
  }

  private void checkOptions(Labels.Kind kind) {
    checkLabelMap(kind);
    if (options.positive() != null && kind != Labels.Kind.BINARY) {
      throw new InputException(Setting.POSITIVE + " needs a loss for two classes. Leave it out.");
    }
    if (options.balanced() && kind == Labels.Kind.NUMERIC) {
      throw new InputException(Setting.CLASS_WEIGHT + " needs a loss for classes. Leave it out.");
    }
  }

  /** Validation files may be all of the training files or none. Some of them are a mistake. */
  private static void refuseOverlap(LocatedInput training, LocatedInput validation) {
    if (!training.paths().equals(validation.paths())
        && !Collections.disjoint(Set.copyOf(training.paths()), validation.paths())) {
      throw new InputException(
          "%s %s shares files with %s, so they would be trained on too. Move them apart."
              .formatted(Setting.VALIDATION, validation.name(), training.name()));
    }
  }

  private DefaultPartitions cluster() {
    if (cluster == null) {
      cluster = DefaultPartitions.of(spark);
    }
    return cluster;
  }

  private LocatedInput locate(String path, boolean validation) {
    String key = Secrets.hideInUrl(path);
    LocatedInput input;
    try {
      input =
          LocatedInput.of(
              spark, path, options, snapshots.getOrDefault(key, earlier.get(key)), validation);
    } catch (InputException e) {
      throw earlier.containsKey(key)
          ? new InputException(
              "%s The unfinished run began at snapshot %s; if that has expired, delete the run's folder."
                  .formatted(e.getMessage(), earlier.get(key)),
              e)
          : e;
    }
    if (input.snapshot() != null) {
      snapshots.put(key, input.snapshot());
    }
    return input;
  }

  private ParsedInput parse(LocatedInput input, ReadTarget target) {
    DefaultPartitions defaults = cluster();
    int given = options.needs().partitions();
    LongToIntFunction count = given > 0 ? any -> given : defaults::countFor;
    ParsedInput parsed =
        ParsedInput.of(input.reader().open(count, target), target, defaults.slots());
    if (given > 0
        || parsed.source().layout() != RowSource.Layout.FINAL
        || defaults.fits(parsed.bytes(), parsed.source().chunks().getNumPartitions())) {
      return parsed;
    }
    // The rows take much more room than their text. To read again, and not to cut what was read,
    // gives the shards that the same count gives when a resumed run asks for it.
    parsed.close();
    int more = defaults.countFor(parsed.bytes());
    return ParsedInput.of(input.reader().open(any -> more, target), target, defaults.slots());
  }

  private Sharding sharding(ParsedInput parsed, boolean ofFrame) {
    if (parsed.source().layout() == RowSource.Layout.FINAL) {
      return new Sharding(parsed, parsed.source().chunks().getNumPartitions(), false);
    }
    int given = options.needs().partitions();
    return new Sharding(parsed, given > 0 ? given : cluster().countFor(parsed.bytes()), ofFrame);
  }

  private TrainingData split(
      ParsedInput parsed,
      boolean ofFrame,
      Labels labels,
      Validation validation,
      List<String> notes) {
    RowSelection selection = RowSelection.training(validation);
    List<Double> factors = List.of();
    if (labels.kind() != Labels.Kind.NUMERIC && (options.balanced() || !selection.takesAll())) {
      ClassWeights weights = ClassWeights.of(parsed, labels, validation, notes);
      selection = weights.selection();
      factors = options.balanced() ? weights.balancingFactors() : factors;
    }
    DataCoding coding = new DataCoding(kept.widen(parsed.mapping()), labels, factors);
    Sharding sharding = sharding(parsed, ofFrame);
    PackedDataset training = sharding.dataset(coding, selection, notes);
    try {
      if (validation instanceof Validation.Fraction) {
        return new TrainingData(training, sharding.dataset(coding, selection.others(), List.of()));
      }
      parsed.close();
      return new TrainingData(
          training,
          validation instanceof Validation.Files files ? loadUnder(files.path(), coding) : null);
    } catch (RuntimeException e) {
      training.close();
      throw e;
    }
  }
}
