package dev.stillpoint.data.parquet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.stillpoint.InputException;
import dev.stillpoint.SharedData;
import dev.stillpoint.TestSpark;
import dev.stillpoint.data.cells.CellBatch;
import dev.stillpoint.data.cells.CellStore;
import dev.stillpoint.data.files.FileOptions;
import dev.stillpoint.data.files.InputFiles;
import dev.stillpoint.data.sql.SqlTable;
import dev.stillpoint.data.table.InputTable;
import dev.stillpoint.data.text.FileOpener;
import dev.stillpoint.data.text.TextFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet's cells against those of Spark's own reader, also on the format's public test files. */
class ParquetTableTest {
  private static final Map<String, String> REFUSED =
      Map.ofEntries(
          Map.entry("encrypt|external_key", "is encrypted"),
          Map.entry("corrupt-checksum", "checksum verification failed"),
          Map.entry("unknown-logical-type|geospatial|case-0", "newer than"),
          Map.entry("non_hadoop_lz4", "deprecated LZ4"),
          Map.entry("PARQUET-1481|41317|41321|45185|47662|DICTHEADER", "damaged"));

  @TempDir Path folder;

  private static InputTable open(Path file, int partitions) {
    JavaSparkContext spark = TestSpark.context();
    InputFiles input =
        InputFiles.list(file.toString(), new FileOptions(Map.of()), spark.hadoopConfiguration());
    return ParquetTable.open(
        new TextFiles(spark, input, new FileOpener(spark, StandardCharsets.UTF_8)),
        any -> partitions);
  }

  /** Row by row, with an array of numbers as a list. */
  private static List<Object> cells(InputTable table, int... columns) {
    List<Object> cells = new ArrayList<>();
    for (List<CellBatch> task : table.batches(columns).rdd().glom().collect()) {
      CellStore dictionary = new CellStore();
      for (CellBatch batch : task) {
        if (batch.fault() != null) {
          throw new InputException(batch.fault().cause());
        }
        dictionary.addAll(batch.added());
        for (int code : batch.codes()) {
          Object cell = code < 0 ? batch.literals().get(~code) : dictionary.get(code);
          cells.add(cell instanceof double[] array ? Arrays.stream(array).boxed().toList() : cell);
        }
      }
    }
    return cells;
  }

  private static int[] readable(InputTable table) {
    return IntStream.range(0, table.columns().size())
        .filter(
            column -> {
              try {
                return table.batches(new int[] {column}) != null;
              } catch (InputException e) {
                assertThat(e).hasMessageFindingMatch("holds (maps|arrays of|nested arrays|times)");
                return false;
              }
            })
        .toArray();
  }

  private static void assertReadAsBySpark(Path path, int partitions) {
    InputTable ours = open(path, partitions);
    SparkSession plain = TestSpark.session().newSession();
    plain.conf().set("spark.sql.parquet.enableVectorizedReader", false);
    InputTable peer = SqlTable.of("", plain.read().parquet(path.toString()).coalesce(1));
    int[] columns = readable(ours);
    int[] same =
        Arrays.stream(columns).map(c -> peer.names().indexOf(ours.names().get(c))).toArray();
    assertThat(cells(ours, columns).toString())
        .as("%s", path)
        .isEqualTo(cells(peer, same).toString());
    for (int c = 0; c < columns.length; c++) {
      assertThat(ours.shapeOf(columns[c])).isEqualTo(peer.shapeOf(same[c]));
      assertThat(
              ours.columns()
                  .get(columns[c])
                  .sqlType()
                  .replace("INT96", "TIMESTAMP")
                  .replace("(MILLIS)", ""))
          .isEqualTo(peer.columns().get(same[c]).sqlType());
      assertThat(ours.columns().get(columns[c]).positionNames())
          .isEqualTo(peer.columns().get(same[c]).positionNames());
    }
  }

  /** A small dictionary overflows, and later pages then have their version's other encodings. */
  @ParameterizedTest
  @CsvSource({"v1, 1000000", "v2, 1000000", "v2, 1000"})
  void everyTypeIsReadAcrossPagesAndRowGroups(String pageVersion, int dictionaryBytes) {
    Dataset<Row> rows =
        TestSpark.session()
            .range(0, 3000, 1, 1)
            .selectExpr(
                "id",
                "id % 3 as third",
                "if(id % 7 = 0, null, concat('\u00e9', id % 11)) as few",
                "repeat(id, 3) as many",
                "id % 2 = 0 as flag",
                "float(id / 7) as single",
                "cast(id / 7 as decimal(30, 4)) as money",
                "date_add(date '1969-12-01', int(id)) as day",
                "timestamp_micros(id * 1234567891 - 5) as moment",
                "cast(timestamp_seconds(id) as timestamp_ntz) as clock",
                "unhex(hex(id)) as bytes",
                "if(id % 5 = 0, null, struct(id as a, struct(nullif(id % 2, 0) as c) as b)) as s",
                "if(id % 5 = 0, null, slice(array(float(id), null, 1F), 1, id % 4)) as numbers",
                "array(string(id), null) as texts",
                "if(id < 1000, null, id % 3 = 0) as late",
                "if(id % 9 = 0, null, array(nullif(id % 4, 0), bigint(id / 3))) as wholes",
                "if(id % 9 = 0, null, string(if(id % 1000 < 300, id % 2, id))) as widening",
                "map(1, id) as map",
                "'may' as month");
    new VectorAssembler()
        .setInputCols(new String[] {"third", "flag"})
        .setOutputCol("vector")
        .transform(rows)
        .write()
        .option("parquet.writer.version", pageVersion)
        .option("parquet.dictionary.page.size", dictionaryBytes)
        .option("parquet.block.size", 60_000)
        .option("parquet.page.row.count.limit", 100)
        .partitionBy("month")
        .parquet(folder.resolve("t").toString());
    InputTable table = open(folder.resolve("t"), 1);
    assertThat(readable(table)).hasSize(table.columns().size() - 1);
    assertThat(table.columns().get(table.names().indexOf("vector")).positionNames())
        .containsExactly("third", "flag");
    assertReadAsBySpark(folder.resolve("t"), 7);
  }

  @Test
  void tasksThatShareADictionaryOfBytesEachReadTheirOwn() {
    ByteBuffer dictionary = ByteBuffer.wrap("0123456789".getBytes(StandardCharsets.UTF_8));
    var type = new ParquetType(PrimitiveTypeName.BINARY, null);
    IntFunction<Object> entry =
        at -> type.of(Binary.fromConstantByteBuffer(dictionary, at, 1), days -> days);
    IntStream reads = IntStream.range(0, 1_000_000).parallel().map(i -> i % 10);
    assertThat(reads.filter(at -> !entry.apply(at).equals("" + at)).count()).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "LEGACY, INT96",
    "LEGACY, TIMESTAMP_MICROS",
    "LEGACY, TIMESTAMP_MILLIS",
    "CORRECTED, INT96"
  })
  void oldDatesAreWhatSparkWrote(String mode, String stored) {
    SparkSession writer = TestSpark.session().newSession();
    writer.conf().set("spark.sql.session.timeZone", "America/Los_Angeles");
    writer.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", mode);
    writer.conf().set("spark.sql.parquet.int96RebaseModeInWrite", mode);
    writer.conf().set("spark.sql.parquet.outputTimestampType", stored);
    writer
        .sql(
            """
            select date '0001-01-01' a, array(date '1500-02-28') b, timestamp '1000-06-01 12:00:00.5Z' c,
              timestamp '1850-01-01 00:00:00Z' d, timestamp_ntz '1000-06-01 12:00:00' e""")
        .write()
        .parquet(folder.resolve("t").toString());
    assertThat(cells(open(folder.resolve("t"), 1), 0, 1, 2, 3, 4))
        .hasToString(
            "[0001-01-01, [1500-02-28], 1000-06-01T12:00:00.500Z, 1850-01-01T00:00:00Z, 1000-06-01T12:00]");
  }

  /** Spark 3.0 left the old calendar for all but INT96. */
  @ParameterizedTest
  @CsvSource({
    "2.4.8, 0001-01-03, 0001-01-03",
    "3.0.1, 0001-01-01, 0001-01-03",
    ", 0001-01-01, 0001-01-01"
  })
  void theWritersVersionTellsTheCalendar(String version, String day, String moment)
      throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int32 a (DATE); required int96 b; }");
    Path file = folder.resolve("old.parquet");
    try (var out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withExtraMetaData(
                version == null ? Map.of() : Map.of("org.apache.spark.version", version))
            .build()) {
      out.write(
          new SimpleGroup(schema)
              .append("a", -719_162)
              .append("b", new NanoTime(1_721_426, 43_200_000_000_000L)));
    }
    assertThat(cells(open(file, 1), 0, 1).toString()).startsWith("[" + day + ", " + moment + "T");
    assertReadAsBySpark(file, 1);
  }

  private static List<Path> samples() throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(SharedData.path("parquet-testing")))) {
      return all.filter(file -> file.toString().matches(".*\\.(parquet|encrypted)"))
          .filter(file -> !file.toString().matches(".*case-(?!001).*"))
          .sorted()
          .toList();
    }
  }

  private static List<String> causes(Path file) {
    return REFUSED.entrySet().stream()
        .filter(each -> Pattern.compile(each.getKey()).matcher(file.toString()).find())
        .map(Map.Entry::getValue)
        .toList();
  }

  private static List<Object> column(String sample, String name) {
    InputTable table = open(Path.of(SharedData.path("parquet-testing/data/" + sample)), 2);
    return cells(table, table.names().indexOf(name));
  }

  @Test
  void publicFilesThatCannotBeReadAreRefusedWithTheirCause() throws IOException {
    for (Path file : samples()) {
      for (String cause : causes(file)) {
        assertThatThrownBy(() -> cells(open(file, 1), readable(open(file, 1))), "%s", file)
            .isInstanceOf(InputException.class)
            .hasMessageContaining(cause);
      }
    }
  }

  @Test
  void publicFilesThatSparkCannotReadGiveTheirStatedValues() {
    assertThat(column("nation.dict-malformed.parquet", "name"))
        .hasSize(25)
        .startsWith("ALGERIA")
        .endsWith("UNITED STATES");
    assertThat(column("float16_nonzeros_and_nans.parquet", "x"))
        .containsExactly(null, 1f, -2f, Float.NaN, 0f, -1f, -0f, 2f);
    assertThat(column("float16_zeros_and_nans.parquet", "x")).containsExactly(null, 0f, Float.NaN);
    assertThat(column("floating_orders_nan_count.parquet", "float16_ieee754"))
        .hasSize(50)
        .startsWith(-2f, -1f, -0f);
    // The first values are those that PyArrow reads.
    Map.of(
            "float16",
            "10.3046875",
            "float",
            "10.337575",
            "double",
            "9.82038858616854",
            "int32",
            "24191",
            "int64",
            "293650000000",
            "flba5",
            "03795",
            "decimal",
            "1003.858")
        .forEach(
            (type, first) ->
                assertThat(
                        column(
                            "byte_stream_split_extended.gzip.parquet", type + "_byte_stream_split"))
                    .hasSize(200)
                    .isEqualTo(column("byte_stream_split_extended.gzip.parquet", type + "_plain"))
                    .first()
                    .hasToString(first));
    assertThat(column("map_no_value.parquet", "my_list")).endsWith(List.of(7.0, 8.0, 9.0));
    assertThat(column("int96_from_spark.parquet", "a"))
        .startsWith(Instant.parse("2024-01-01T20:34:56.123456Z"))
        .endsWith(Instant.EPOCH.plus(9089380393200000000L, ChronoUnit.MICROS));
  }

  @Test
  @Tag("slow")
  void allOtherPublicFilesAreReadAsBySpark() throws IOException {
    List<Executable> checks = new ArrayList<>();
    for (Path file : samples()) {
      if (causes(file).isEmpty()
          && !file.toString()
              .matches(".*(malformed|float16|floating_orders|no_value|split_extended).*")) {
        checks.add(() -> assertReadAsBySpark(file, 3));
      }
    }
    assertThat(checks).hasSizeGreaterThan(50);
    assertAll(checks);
  }
}
