package dev.stillpoint.scoring;

import dev.stillpoint.model.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Writes rows as a Parquet folder whose files, by name, hold them in order. */
final class ParquetOutput {
  private static final long ROWS_PER_FILE = 1 << 20;

  private ParquetOutput() {}

  /** The first columns, as many as {@code texts}, are text and the others doubles. */
  static void write(List<String> header, int texts, JavaRDD<Object[]> rows, long count, Path folder)
      throws IOException {
    StructType schema = new StructType();
    for (int c = 0; c < header.size(); c++) {
      schema = schema.add(header.get(c), c < texts ? DataTypes.StringType : DataTypes.DoubleType);
    }
    int fileCount = (int) Math.min(rows.getNumPartitions(), 1 + count / ROWS_PER_FILE);
    RDD<Row> grouped =
        rows.map(RowFactory::create)
            .rdd()
            .coalesce(fileCount, false, Option.apply(new Neighbours()), null);
    SparkSession session = SparkSession.builder().getOrCreate().newSession();
    // Classes may differ only in letter case, and so may their columns.
    session.conf().set("spark.sql.caseSensitive", true);
    session.createDataFrame(grouped, schema).write().parquet(folder.toString());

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
