package dev.stillpoint.ml;

import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.sql.SqlColumn;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.ml.stage.LabelledRows;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.Cells;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How the model of a table writes its prediction and the label: as the table spelled them, or as
 * class numbers. Spark's evaluators need the second, since they take a label for a place in the
 * probabilities, and one above 0.5 for the positive class.
 */
record ClassColumns(ClassifierParams<?> stage, Model model, String prediction) {
  private static final Logger LOG = LoggerFactory.getLogger(ClassColumns.class);

  /** The column by which PySpark's searches split the rows. */
  private static final Pattern SPLITTING =
      Pattern.compile("(CrossValidator|TrainValidationSplit)_[0-9a-f]+_rand");

  /** Whether the user has asked for class numbers. */
  static boolean areIndexed(ClassifierParams<?> stage) {
    return stage.isSet(stage.indexLabels()) && stage.getIndexLabels();
  }

  /** From the schema that has class numbers as its prediction. */
  StructType in(StructType made) {
    boolean indexed = areIndexedIn(made);
    SqlColumn label = indexed ? label(made) : null;
    StructField[] fields = FeatureVectors.without(made, prediction).fields();
    for (int f = 0; label != null && f < fields.length; f++) {
      if (label.path().equals(List.of(fields[f].name()))) {
        fields[f] = new StructField(fields[f].name(), DataTypes.DoubleType, true, classes());
      }
    }
    StructType others = new StructType(fields);
    return indexed && !prediction.isEmpty()
        ? others.add(prediction, DataTypes.DoubleType, false, classes())
        : FeatureVectors.append(others, prediction, labelType());
  }

  /** From the rows that have class numbers as their prediction. */
  Dataset<Row> in(Dataset<Row> scored) {
    boolean indexed = areIndexedIn(scored.schema());
    SqlColumn label = label(scored.schema());
    Dataset<Row> rows = scored;
    if (!prediction.isEmpty()) {
      Column number = SqlColumn.find(rows.schema(), prediction).in(rows);
      Column spelled = functions.get(functions.lit(names()), number.cast(DataTypes.IntegerType));
      rows =
          rows.withColumn(
              prediction, indexed ? number.as(prediction, classes()) : spelled.cast(labelType()));
    }
    // Another model of the same classes may have numbered them already.
    if (label == null || label.field().metadata().equals(classes())) {
      return rows;
    } else if (indexed) {
      Column numbers = LabelledRows.classNumbers(rows, label, model);
      return label.replacedIn(rows, numbers.as(label.field().name(), classes()));
    } else if (!stage.isSet(stage.indexLabels())
        && label.field().dataType() instanceof NumericType
        && (areMisread() || !arePlaces())) {
      LOG.warn(
          "Spark's {} the classes {} of column {}. Set indexLabels to true to evaluate these rows, or to false to end this warning.",
          areMisread() ? "evaluators misread" : "logLoss misreads",
          Phrases.list(List.of(names())),
          Cells.quote(stage.getLabelCol()));
    }
    return rows;
  }

  private boolean areIndexedIn(StructType schema) {
    SqlColumn label = label(schema);
    if (stage.isSet(stage.indexLabels()) || label == null) {
      return areIndexed(stage);
    }
    return (!(label.field().dataType() instanceof NumericType) || areMisread())
        && isInSearch(schema);
  }

  /** A search shows its rows to its evaluator alone. Spark's own leave no mark on them. */
  private static boolean isInSearch(StructType schema) {
    return Arrays.stream(schema.fieldNames()).anyMatch(SPLITTING.asMatchPredicate())
        || StackWalker.getInstance()
            .walk(calls -> calls.anyMatch(call -> isOfSearch(call.getClassName())));
  }

  /** Not their models, whose rows go to the user. */
  private static boolean isOfSearch(String className) {
    return className.equals("org.apache.spark.ml.tuning.CrossValidator")
        || className.equals("org.apache.spark.ml.tuning.TrainValidationSplit");
  }

  /** Whether numeric labels would mislead more of Spark's metrics than the log loss. */
  private boolean areMisread() {
    double[] classes = Arrays.stream(names()).mapToDouble(Cells::number).toArray();
    return !model.labels().map().isEmpty()
        || (classes.length == 2 && !(classes[0] <= 0.5 && classes[1] > 0.5));
  }

  /** With two classes, a label that is no place makes the log loss fail aloud. */
  private boolean arePlaces() {
    String[] names = names();
    return names.length == 2
        || IntStream.range(0, names.length).allMatch(c -> Cells.number(names[c]) == c);
  }

  private @Nullable SqlColumn label(StructType schema) {
    List<SqlColumn> all = SqlColumn.of(schema);
    int found = Cells.find(all.stream().map(SqlColumn::name).toList(), stage.getLabelCol());
    return found < 0 ? null : all.get(found);
  }

  private String[] names() {
    return model.labels().classes().toArray(String[]::new);
  }

  /** As StringIndexer's, so that IndexToString reads it, and with a mark of its own. */
  private Metadata classes() {
    Metadata nominal = NominalAttribute.defaultAttr().withValues(names()).toMetadata();
    return new MetadataBuilder().withMetadata(nominal).putBoolean("stillpoint", true).build();
  }

  /** Double where every class is a number; otherwise text. */
  private DataType labelType() {
    boolean numbers = Arrays.stream(names()).noneMatch(name -> Double.isNaN(Cells.number(name)));
    return numbers ? DataTypes.DoubleType : DataTypes.StringType;
  }
}
