package dev.stillpoint.scoring;

import dev.stillpoint.dataset.ScoringData;
import dev.stillpoint.model.Storage;
import dev.stillpoint.spark.Jobs;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Writes rows as a Parquet folder whose files, by name, hold them in order. */
final class ParquetOutput {
  private static final long ROWS_PER_FILE = 1 << 20;

  private ParquetOutput() {}

  /**
   * The rows hold the kept columns as text, then a label or a number, then probabilities, then the
   * name and number of each reason.
   */
  static void write(
      List<String> header,
      ScoringData data,
      boolean numeric,
      int reasons,
      JavaRDD<Object[]> rows,
      Path folder)
      throws IOException {
    List<String> kept = data.keptTypes();
    int texts = kept.size() + (numeric ? 0 : 1);
    StructType schema = new StructType();
    Column[] columns = new Column[header.size()];
    for (int c = 0; c < columns.length; c++) {
      int left = columns.length - c;
      boolean text = c < texts || (left <= 2 * reasons && left % 2 == 0);
      // Under its number: a user's name may hold dots or backticks.
      schema = schema.add("c" + c, text ? DataTypes.StringType : DataTypes.DoubleType);
      Column cells = functions.col("c" + c);
      columns[c] = (c < kept.size() ? cells.try_cast(kept.get(c)) : cells).as(header.get(c));
    }
    int fileCount = (int) Math.min(rows.getNumPartitions(), 1 + data.rows() / ROWS_PER_FILE);
    RDD<Row> grouped =
        rows.map(RowFactory::create)
            .rdd()
            .coalesce(fileCount, false, Option.apply(new Neighbours()), null);
    SparkSession session = SparkSession.builder().getOrCreate().newSession();
    // Classes may differ only in letter case, and so may their columns.
    session.conf().set("spark.sql.caseSensitive", true);
    DataFrameWriter<Row> writer = session.createDataFrame(grouped, schema).select(columns).write();
    Jobs.run(rows.context(), Executors.callable(() -> writer.parquet(folder.toString())));

    FileSystem files = Storage.fileSystem(folder, rows.context().hadoopConfiguration());
    for (FileStatus checksum : files.listStatus(folder, file -> file.getName().endsWith(".crc"))) {
      files.delete(checksum.getPath(), false);
    }
  }

  /** Joins consecutive partitions. Spark's own choice goes by location, and so reorders them. */
  private record Neighbours() implements PartitionCoalescer, Serializable {
    @Override
    public PartitionGroup[] coalesce(int count, RDD<?> parent) {
      PartitionGroup[] groups = new PartitionGroup[count];
      Arrays.setAll(groups, group -> new PartitionGroup(Option.empty()));
      Partition[] partitions = parent.partitions();
      for (int p = 0; p < partitions.length; p++) {
        groups[(int) ((long) p * count / partitions.length)].partitions().addOne(partitions[p]);
      }
      return groups;
    }
  }
}
