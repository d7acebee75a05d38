package dev.stillpoint.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.features.Cells;
import dev.stillpoint.model.LabelMap;
import dev.stillpoint.model.Labels;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Turns a table's labels into MLlib's class numbers, and back. */
public final class ClassColumns {
  private ClassColumns() {}

  /** Double where every class is a number, so that MLlib's evaluators take it; otherwise text. */
  public static DataType type(Labels labels) {
    boolean numbers = labels.classes().stream().noneMatch(c -> Double.isNaN(Cells.number(c)));
    return numbers ? DataTypes.DoubleType : DataTypes.StringType;
  }

  public static Column spelled(Labels labels, Column number) {
    List<Column> classes = labels.classes().stream().map(functions::lit).toList();
    return functions
        .get(functions.array(classes.toArray(Column[]::new)), number.cast(DataTypes.IntegerType))
        .cast(type(labels));
  }

  public static Column numbered(Labels labels, Column label) {
    return applied(new Numbering(labels, false), label);
  }

  /** Of two classes, the positive one's share of each row: its class number, or its rate. */
  public static Column shares(Labels labels, Column label) {
    return applied(new Numbering(labels, labels.admitRates()), label);
  }

  private static Column applied(Numbering numbering, Column label) {
    return functions.udf(numbering, DataTypes.DoubleType).apply(label.cast(DataTypes.StringType));
  }

  private static final class Numbering implements UDF1<@Nullable String, Double> {
    private static final long serialVersionUID = 1L;

    private final Labels labels;
    private final boolean rates;
    private transient @Nullable ToDoubleFunction<String> coder;

    Numbering(Labels labels, boolean rates) {
      this.rates = rates;
      this.labels = labels;
    }

    @Override
    public Double call(@Nullable String label) {
      if (coder == null) {
        LabelMap map = new LabelMap(labels.map(), labels.kind());
        ToDoubleFunction<String> codes = labels.coder();
        coder = text -> codes.applyAsDouble(map.apply(text));
      }
      double code = coder.applyAsDouble(Cells.text(label));
      double rate = rates && Double.isNaN(code) ? Labels.rate(Cells.text(label)) : Double.NaN;
      if (!Double.isNaN(rate)) {
        return rate;
      } else if (Double.isNaN(code)) {
        throw new InputException(
            "The label %s is none of the model's classes.".formatted(Cells.quote(label)));
      }
      return (double) labels.classOf(code);
    }
  }
}
