package dev.stillpoint.ml.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.sql.SqlBatches;
import dev.stillpoint.data.sql.SqlColumn;
import dev.stillpoint.data.sql.SqlTable;
import dev.stillpoint.data.table.LoneRows;
import dev.stillpoint.model.LabelMap;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.Notation;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Rows with their labels and weights as a fit reads them, in columns of doubles that MLlib's
 * metrics can name. A class is its number, and a rate is itself.
 *
 * @param weight empty if there is none
 */
public record LabelledRows(Dataset<Row> rows, String label, String weight) {
  private static final String LABEL = "_stillpoint_label";
  private static final String WEIGHT = "_stillpoint_weight";
  private static final double GAP = Double.NEGATIVE_INFINITY;

  /** What a cell stands for; NaN if nothing, and {@link #GAP} for a gap that may stay one. */
  private interface Reading extends ToDoubleFunction<@Nullable Object>, Serializable {}

  /**
   * Whether the model's fit read named columns or files, and so had the rules and defaults of
   * train.
   */
  public static boolean isOfTable(Model model) {
    return model.option(Setting.LABEL) != null
        || model.mapping().kind() != FeatureMapping.Kind.VECTOR;
  }

  /** Of any rows, given the names of their columns. A table's row of weight 0 is not there. */
  public static LabelledRows of(
      Dataset<?> given, Model model, String label, @Nullable String weight) {
    Dataset<Row> frame = given.toDF();
    if (!isOfTable(model)) {
      Column labels = frame.col(label).cast(DataTypes.DoubleType);
      Column weights = weight == null ? null : frame.col(weight).cast(DataTypes.DoubleType);
      // MLlib counts a row of weight 0 among the instances.
      return of(
          frame,
          label,
          labels,
          weight,
          weights,
          functions.not(labels.isNaN()).and(labels.isNotNull()));
    }
    Labels classes = model.labels();
    boolean numeric = classes.kind() == Labels.Kind.NUMERIC;
    SqlColumn labels = FeatureVectors.find(frame.schema(), label);
    SqlColumn weights = weight == null ? null : FeatureVectors.find(frame.schema(), weight);
    List<SqlColumn> all = SqlColumn.of(frame.schema());
    List<SqlColumn> numbers =
        Stream.concat(Stream.ofNullable(numeric ? labels : null), Stream.ofNullable(weights))
            .toList();
    int weightPlace = weights == null ? -1 : all.indexOf(weights);
    Map<Integer, Notation> written =
        numbers.stream().noneMatch(column -> column.field().dataType() instanceof StringType)
            ? Map.of()
            : LoneRows.notations(
                SqlTable.of("The DataFrame", frame),
                numbers.stream().map(all::indexOf).toList(),
                weightPlace,
                model.mapping());
    Notation ofLabels = written.getOrDefault(all.indexOf(labels), Notation.PLAIN);
    Notation ofWeights = written.getOrDefault(weightPlace, Notation.PLAIN);
    CellRules rules = model.mapping().rules().of(labels.name());
    Reading reading = numeric ? cell -> rules.read(ofLabels, cell) : new Numbering(classes);
    return of(
        frame,
        labels.name(),
        read(
            frame,
            labels,
            cell -> reading.applyAsDouble(rules.blanked(ofLabels, cell)),
            numeric ? "no number" : "none of the model's classes"),
        weights == null ? null : weights.name(),
        weights == null ? null : read(frame, weights, ofWeights::read, "no number"),
        functions.lit(false));
  }

  private static LabelledRows of(
      Dataset<Row> frame,
      String label,
      Column labels,
      @Nullable String weight,
      @Nullable Column weights,
      Column countsWithoutWeight) {
    String labelName = plain(label, LABEL);
    if (weight == null || weights == null) {
      return new LabelledRows(frame.withColumn(labelName, labels), labelName, "");
    }
    String weightName = plain(weight, WEIGHT);
    // A later filter may be moved before this one, so the label of such a row is never read.
    Column counts = weights.notEqual(0).or(countsWithoutWeight);
    Dataset<Row> rows = frame.filter(counts).withColumn(labelName, functions.when(counts, labels));
    return new LabelledRows(rows.withColumn(weightName, weights), labelName, weightName);
  }

  /**
   * The numbers of the classes in a column of labels, with null for a gap. A new label gets the
   * next number, unless there are two classes: Spark would take it for the positive one.
   */
  public static Column classNumbers(Dataset<Row> frame, SqlColumn labels, Model model) {
    CellRules rules = model.mapping().rules().of(labels.name());
    Numbering numbering = new Numbering(model.labels());
    int classes = model.labels().classes().size();
    Reading reading =
        cell -> {
          double number = numbering.applyAsDouble(cell);
          if (!Double.isNaN(number)) {
            return number;
          }
          return Cells.isGap(rules.blanked(Notation.PLAIN, cell))
              ? GAP
              : classes > 2 ? classes : number;
        };
    return read(frame, labels, reading, "none of the model's classes");
  }

  /** MLlib parses a name, and would take the wrong column for one with a dot. */
  private static String plain(String name, String otherwise) {
    return name.contains(".") || name.contains("`") ? otherwise : name;
  }

  /** Of two classes: a row whose label is a rate becomes one of each, and they share its weight. */
  public LabelledRows inClasses() {
    Column rate = rows.col(label);
    Column side = functions.col("_stillpoint_side");
    Column share = functions.when(side.equalTo(1), rate).otherwise(functions.lit(1).minus(rate));
    Dataset<Row> both =
        rows.withColumn("_stillpoint_side", functions.explode(functions.lit(new double[] {0, 1})))
            .filter(share.gt(0))
            .withColumn(WEIGHT, weight.isEmpty() ? share : share.multiply(rows.col(weight)));
    return new LabelledRows(both.withColumn(label, side).drop(side), label, WEIGHT);
  }

  private static Column read(Dataset<Row> frame, SqlColumn column, Reading reading, String what) {
    var cells = new Numbers(column.name(), column.field().dataType(), reading, what);
    return functions.udf(cells, DataTypes.DoubleType).apply(column.in(frame));
  }

  /** From a label's cell to its class number, or to its rate. */
  private static final class Numbering implements Reading {
    private static final long serialVersionUID = 1L;

    private final Labels labels;
    private transient @Nullable ToDoubleFunction<String> coder;

    Numbering(Labels labels) {
      this.labels = labels;
    }

    @Override
    public double applyAsDouble(@Nullable Object cell) {
      if (coder == null) {
        LabelMap map = new LabelMap(labels.map(), labels.kind());
        ToDoubleFunction<String> codes = labels.coder();
        boolean rates = labels.admitRates();
        boolean onesAreSecond = codes.applyAsDouble("1") > 0;
        coder =
            text -> {
              String label = map.apply(text);
              double code = codes.applyAsDouble(label);
              if (!Double.isNaN(code) || !rates) {
                return Double.isNaN(code) ? code : labels.classOf(code);
              }
              return onesAreSecond ? Labels.rate(label) : 1 - Labels.rate(label);
            };
      }
      return coder.applyAsDouble(Cells.text(cell));
    }
  }

  private static final class Numbers implements UDF1<@Nullable Object, @Nullable Double> {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final DataType type;
    private final Reading reading;
    private final String what;
    private transient @Nullable UnaryOperator<Object> cells;

    Numbers(String column, DataType type, Reading reading, String what) {
      this.column = column;
      this.type = type;
      this.reading = reading;
      this.what = what;
    }

    @Override
    public @Nullable Double call(@Nullable Object value) {
      if (cells == null) {
        cells = SqlBatches.cellsOf(type);
      }
      Object cell = value == null ? null : cells.apply(value);
      double number = reading.applyAsDouble(cell);
      if (Double.isNaN(number)) {
        throw new InputException(
            "Column %s holds %s, which is %s."
                .formatted(Cells.quote(column), Cells.quote(Cells.category(cell)), what));
      }
      return number == GAP ? null : number;
    }
  }
}
