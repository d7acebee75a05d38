package dev.stillpoint.ml.stage;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.rows.Irregularities;
import dev.stillpoint.data.rows.RowBuffer;
import dev.stillpoint.data.sql.SqlBatches;
import dev.stillpoint.data.sql.SqlColumn;
import dev.stillpoint.data.table.LoneRows;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import dev.stillpoint.model.features.RowEncoder;
import dev.stillpoint.model.features.RowFeatures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Makes a model's vectors out of named columns, under the rules of {@code predict}. */
final class TableVectors implements Serializable {
  private static final long serialVersionUID = 1L;

  /** So many rows of a partition with no mismatch show that the frame is coded as in training. */
  private static final int TELLING_ROWS = 1000;

  private static final String WAY_OUT = " To score such rows or to drop them, set handleInvalid.";

  private final Shared<FeatureMapping> shared;
  private final @Nullable Shared<HashedShares> shares;
  private final DataType[] types;
  private final Guards guards;
  private final ScoringLog log = new ScoringLog();
  private transient @Nullable Reader reader;

  private TableVectors(
      Dataset<Row> frame, FeatureMapping mapping, @Nullable HashedShares wanted, Guards guards) {
    SparkContext spark = frame.sparkSession().sparkContext();
    shared = Shared.of(spark, mapping);
    shares = wanted == null ? null : Shared.of(spark, wanted);
    types = used(frame, mapping).stream().map(c -> c.field().dataType()).toArray(DataType[]::new);
    this.guards = guards;
    spark.register(log);
  }

  private static List<SqlColumn> used(Dataset<Row> frame, FeatureMapping mapping) {
    return mapping.columns().stream().map(c -> SqlColumn.find(frame.schema(), c.name())).toList();
  }

  private static Column[] cells(Dataset<Row> frame, FeatureMapping mapping) {
    List<SqlColumn> used = used(frame, mapping);
    return IntStream.range(0, used.size())
        .mapToObj(c -> used.get(c).in(frame).as("cell" + c))
        .toArray(Column[]::new);
  }

  /** Each row's shares as a vector. To judge the rows is left to the column of their features. */
  static Column sharesOf(Dataset<Row> frame, HashedShares wanted, Guards guards) {
    var lenient = new Guards(Guards.HandleInvalid.KEEP, guards.reading());
    TableVectors vectors = new TableVectors(frame, wanted.mapping(), wanted, lenient);
    UDF1<Row, @Nullable Vector> encode = row -> vectors.encode(row, null);
    return functions
        .udf(encode, SQLDataTypes.VectorType())
        .apply(functions.struct(cells(frame, wanted.mapping())));
  }

  /** Each row's vector, from the frame's columns for those of the mapping; null for one to skip. */
  static Column of(Dataset<Row> frame, FeatureMapping mapping, Guards guards) {
    Column[] cells = cells(frame, mapping);
    TableVectors vectors = new TableVectors(frame, mapping, null, guards);
    boolean judged = !frame.isStreaming() && guards.judges();
    UDF2<Row, @Nullable String, @Nullable Vector> encode = vectors::encode;
    UserDefinedFunction udf = functions.udf(encode, SQLDataTypes.VectorType());
    // Spark would otherwise copy the call into the filter on its result.
    return (guards.skips() ? udf.asNondeterministic() : udf)
        .apply(
            functions.struct(cells),
            judged ? vectors.mismatch(frame.select(cells)) : functions.lit(null).cast("string"));
  }

  /**
   * Why the frame as a whole is refused, or null. One partition cannot tell, since it may hold just
   * the rows of a new value. So this is a subquery, which Spark runs before it scores a row.
   */
  private Column mismatch(Dataset<Row> cells) {
    MapPartitionsFunction<Row, byte[]> gather = this::evidence;
    MapPartitionsFunction<byte[], String> judge = TableVectors::verdict;
    return cells
        .mapPartitions(gather, Encoders.BINARY())
        .repartition(1)
        .mapPartitions(judge, Encoders.STRING())
        .scalar();
  }

  /** No bytes stand for a partition that clears the frame. */
  private Iterator<byte[]> evidence(Iterator<Row> rows) {
    Reader all = new Reader();
    for (long read = 1; rows.hasNext(); read++) {
      all.read(all.cells(rows.next()), false);
      all.rows.noteNotations(all.found.mismatches());
      if (read % TELLING_ROWS == 0 && all.found.mismatches().fault() == null) {
        return List.of(new byte[0]).iterator();
      }
    }
    return List.of(SerializationUtils.serialize(all.found)).iterator();
  }

  private static Iterator<String> verdict(Iterator<byte[]> partitions)
      throws IOException, ClassNotFoundException {
    Irregularities all = new Irregularities();
    while (partitions.hasNext()) {
      byte[] evidence = partitions.next();
      if (evidence.length == 0) {
        return Collections.emptyIterator();
      }
      // A library would look for our classes beside Spark's, where --jars does not put them.
      try (var in = new ObjectInputStream(new ByteArrayInputStream(evidence))) {
        all.merge((Irregularities) in.readObject());
      }
    }
    InputFault fault = all.mismatches().fault();
    return (fault == null ? List.<String>of() : List.of(fault.cause())).iterator();
  }

  /** A task has its own copy. The driver's threads share one, for the rows of a local frame. */
  private synchronized @Nullable Vector encode(Row row, @Nullable String mismatch) {
    if (mismatch != null) {
      throw refusal(mismatch);
    }
    TaskContext task = TaskContext.get();
    Reader ready = reader;
    if (ready == null || ready.task != task) {
      ready = new Reader();
      reader = ready;
      Irregularities found = ready.found;
      if (task != null && guards.judges()) {
        task.addTaskCompletionListener((TaskCompletionListener) done -> log.add(found));
      }
    }
    return ready.vector(row);
  }

  private static InputException refusal(String cause) {
    return new InputException("In the rows to score, " + ParamNames.spell(cause) + WAY_OUT);
  }

  /** One task's state. */
  private final class Reader {
    private final @Nullable TaskContext task = TaskContext.get();
    private final FeatureMapping mapping = shared.value();
    private final LoneRows rows = new LoneRows(mapping, guards.reading());
    private final Irregularities found = new Irregularities();
    private final RowBuffer entries = new RowBuffer();
    private final List<UnaryOperator<Object>> readers =
        Arrays.stream(types).map(SqlBatches::cellsOf).toList();
    private final HashedShares.@Nullable Tally tally =
        shares == null ? null : shares.value().new Tally();
    private final RowFeatures.Sink sink =
        new RowFeatures.Sink() {
          @Override
          public void add(int feature, double value) {
            entries.add(feature, value);
          }

          @Override
          public void unseenPair(int cross, long pair) {
            found.countUnseenPair();
          }
        };

    @Nullable Object[] cells(Row row) {
      @Nullable Object[] cells = new Object[types.length];
      Arrays.setAll(cells, c -> row.isNullAt(c) ? null : readers.get(c).apply(row.get(c)));
      return cells;
    }

    /** Fills the entries, and returns whether it could. */
    boolean read(@Nullable Object[] cells, boolean refuses) {
      entries.dropRow();
      if (tally != null) {
        tally.take();
      }
      try {
        rows.read(cells, tally == null ? sink : tally, found);
        return true;
      } catch (InputException e) {
        if (guards.keeps() && cells[rows.column()] != null) {
          cells[rows.column()] = null;
          return read(cells, refuses);
        } else if (refuses) {
          throw refusal(String.valueOf(e.getMessage()));
        }
        return false;
      }
    }

    @Nullable Vector vector(Row row) {
      @Nullable Object[] cells = cells(row);
      long before = found.unseenCategories();
      if (!read(cells, !guards.skips())) {
        return null;
      } else if (guards.strict() && found.unseenCategories() > before) {
        if (guards.skips()) {
          return null;
        }
        throw refusal(unseen(cells));
      }
      return tally != null
          ? Vectors.dense(tally.take())
          : entries.takeRow((indices, values) -> Vectors.sparse(mapping.size(), indices, values));
    }

    private String unseen(@Nullable Object[] cells) {
      Map<String, @Nullable Object> named = new HashMap<>();
      for (int c = 0; c < cells.length; c++) {
        named.put(mapping.columns().get(c).name(), cells[c]);
      }
      List<String> values =
          new RowEncoder(mapping)
              .unseen(named).stream().map(c -> c + "=" + Cells.category(named.get(c))).toList();
      return "a row has what the training rows did not: %s.".formatted(Phrases.list(values));
    }
  }
}
