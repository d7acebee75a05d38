package dev.stillpoint.ml.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.data.rows.RowBuffer;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Offsets;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Row;

/**
 * Packs rows to be measured. Each holds a vector, a label as {@link LabelledRows} gives it, a
 * weight, and then the offsets' cells. A row with a rate becomes one of each class, and a row of no
 * exposure is left out.
 *
 * @param skips whether a row with a faulty offset is left out too
 */
public record FrameBlocks(int features, Loss loss, Labels labels, Offsets offsets, boolean skips)
    implements FlatMapFunction<Iterator<Row>, Block> {
  private static final int FIRST_OFFSET = 3;

  @Override
  public Iterator<Block> call(Iterator<Row> rows) {
    return Stream.generate(() -> next(rows))
        .takeWhile(block -> block.labels().length > 0)
        .iterator();
  }

  private Block next(Iterator<Row> rows) {
    RowBuffer buffer = new RowBuffer();
    List<String> names = offsets.names();
    while (rows.hasNext() && !buffer.isFull()) {
      Row row = rows.next();
      double offset;
      try {
        offset = offsets.sum(name -> row.get(FIRST_OFFSET + names.indexOf(name)));
      } catch (InputException e) {
        if (skips) {
          continue;
        }
        throw e;
      }
      if (Double.isFinite(offset)) {
        add(row, offset, buffer);
      }
    }
    return buffer.pack(0);
  }

  private void add(Row row, double offset, RowBuffer buffer) {
    if (!(row.get(0) instanceof Vector vector) || vector.size() != features) {
      throw new InputException(
          "A row's features are not a vector of %d numbers.".formatted(features));
    }
    double label = row.isNullAt(1) ? Double.NaN : row.getDouble(1);
    double weight = row.isNullAt(2) ? Double.NaN : row.getDouble(2);
    if (!(weight >= 0 && Double.isFinite(weight))) {
      throw new InputException(
          "A weight is %s. Weights are numbers from 0 up.".formatted(row.get(2)));
    } else if (!admits(label)) {
      throw new InputException(
          "A label is %s, which this model cannot have.".formatted(row.get(1)));
    }
    SparseVector entries = vector.toSparse();
    boolean rate = loss.isBinary() && label > 0 && label < 1;
    for (int part = 0; part < (rate ? 2 : 1); part++) {
      for (int e = 0; e < entries.indices().length; e++) {
        if (!Double.isFinite(entries.values()[e])) {
          throw new InputException("A row's features hold %s.".formatted(entries.values()[e]));
        }
        buffer.add(entries.indices()[e], entries.values()[e]);
      }
      buffer.addExtra(Extra.OFFSET, offset);
      if (rate) {
        buffer.addExtra(Extra.SECOND_PART, part);
        buffer.endRow(2.0 * part - 1, weight * (part == 1 ? label : 1 - label));
      } else {
        buffer.endRow(loss.isBinary() ? 2 * label - 1 : label, weight);
      }
    }
  }

  private boolean admits(double label) {
    if (loss.isRegression()) {
      return Double.isFinite(label) && loss.range().admits(label);
    }
    return label >= 0
        && label <= labels.classes().size() - 1
        && (loss.isBinary() || label == Math.rint(label));
  }
}
