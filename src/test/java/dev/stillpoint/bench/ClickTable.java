package dev.stillpoint.bench;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The workload {@code clicks:ROWS} as a table in the shape of Criteo's log: a label, 13 counts, and
 * 26 fields of eight hexadecimal digits with Zipf-like frequencies.
 */
final class ClickTable {
  private static final int COUNTS = 13;
  private static final int TEXTS = 26;

  /** The fields have from 10 values up to so many, in equal ratios. */
  private static final int MOST_VALUES = 100_000;

  private ClickTable() {}

  static String[] counts() {
    return IntStream.rangeClosed(1, COUNTS).mapToObj(c -> "count" + c).toArray(String[]::new);
  }

  static String[] texts(String suffix) {
    return IntStream.rangeClosed(1, TEXTS)
        .mapToObj(c -> "field" + c + suffix)
        .toArray(String[]::new);
  }

  static Path path(String workload, String format, int files) {
    return Workloads.FOLDER.resolve(Workloads.label(workload) + "-in-" + files + "." + format);
  }

  static Dataset<Row> read(SparkSession spark, Path path, String format) {
    StructType schema = new StructType().add("label", "int");
    for (String count : counts()) {
      schema = schema.add(count, "int");
    }
    for (String text : texts("")) {
      schema = schema.add(text, "string");
    }
    return spark.read().format(format).option("header", true).schema(schema).load(path.toString());
  }

  /** Writes what is missing of CSV and Parquet, each in one file and in many. */
  static void write(SparkSession spark, String workload, int manyFiles) throws IOException {
    long rows = Long.parseLong(workload.substring("clicks:".length()));
    Path csv = path(workload, "csv", 1);
    if (!Files.exists(csv)) {
      generate(rows, csv);
    }
    for (Path path :
        List.of(
            path(workload, "parquet", 1),
            path(workload, "parquet", manyFiles),
            path(workload, "csv", manyFiles))) {
      if (!Files.exists(path.resolve("_SUCCESS"))) {
        read(spark, csv, "csv")
            .coalesce(1)
            .write()
            .format(path.toString().endsWith("csv") ? "csv" : "parquet")
            .mode("overwrite")
            .option("header", true)
            .option("maxRecordsPerFile", path.toString().contains("-in-1.") ? 0 : rows / manyFiles)
            .save(path.toString());
      }
    }
  }

  private static void generate(long rows, Path file) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    double[] weights = random.doubles(1 << 20, -1, 1).toArray();
    Path unfinished = Files.createDirectories(Workloads.FOLDER).resolve("unfinished");
    try (BufferedWriter out = Files.newBufferedWriter(unfinished)) {
      out.write("label," + String.join(",", counts()) + "," + String.join(",", texts("")) + "\n");
      StringBuilder cells = new StringBuilder();
      for (long row = 0; row < rows; row++) {
        cells.setLength(0);
        double logOdds = -1;
        for (int c = 0; c < COUNTS; c++) {
          int count = (int) (2 * random.nextExponential());
          cells.append(',').append(count);
          logOdds += 0.1 * weights[c] * count;
        }
        for (int c = 0; c < TEXTS; c++) {
          double values = 10 * Math.pow(MOST_VALUES / 10.0, c / (TEXTS - 1.0));
          int value = (c * MOST_VALUES + (int) Math.pow(values, random.nextDouble())) * 0x9E3779B9;
          cells.append(',').append(HexFormat.of().toHexDigits(value));
          logOdds += 0.5 * weights[value >>> 12];
        }
        out.append(random.nextDouble() < 1 / (1 + Math.exp(-logOdds)) ? '1' : '0');
        out.append(cells).append('\n');
      }
    }
    Files.move(unfinished, file);
  }
}
