package dev.stillpoint.data.sql;

import static dev.stillpoint.data.dataset.Loading.examples;
import static dev.stillpoint.data.dataset.Loading.load;
import static dev.stillpoint.data.dataset.Loading.refusal;
import static dev.stillpoint.data.input.ReadOptions.DEFAULTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.Setting;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.CliRun;
import dev.stillpoint.data.dataset.DataLoader;
import dev.stillpoint.data.dataset.Loading;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.input.Format;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.folder.RunFolder;
import dev.stillpoint.run.folder.RunIdentity;
import dev.stillpoint.run.folder.Runner;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Fit;
import dev.stillpoint.run.training.LoadedProblem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

/** The same rows in every format give the same model, whatever is written to them meanwhile. */
class SparkSourceTest {
  private static final String PLAIN = "src/test/resources/inputs/tables/plain.csv";
  private static final String SCHEMA = "a double, b double, c double, label int";
  private static final String OTHER_ROWS = " VALUES (90.0, 1.0, 1.0, 0), (91.0, 2.0, 2.0, 0)";

  private static final ReadOptions BY_NAME = DEFAULTS.with(Setting.FORMAT, Format.TABLE);

  @TempDir Path folder;

  private static Dataset<Row> plain(SparkSession spark) {
    return spark.read().option("header", true).schema(SCHEMA).csv(PLAIN);
  }

  private String place(String name) {
    return folder.resolve("a 5% [1]").resolve(name).toString();
  }

  /** Trains as a user would, and returns the summary's snapshots. */
  private List<String> assertTrainsInto(Path out, Object data, Object... options) {
    JsonNode expected =
        CliRun.of("train", PLAIN, "--out", folder.resolve("reference"), "--json", "--l2=1/n")
            .endsWith(0)
            .json();
    CliRun run =
        CliRun.of("train", data, "--out", out, "--json", "--l2=1/n", List.of(options)).endsWith(0);
    assertThat(run.json().get("fingerprints").toString())
        .as(run.err() + data)
        .isEqualTo(expected.get("fingerprints").toString());
    assertThat(run.json().get("objective").asDouble())
        .isCloseTo(expected.get("objective").asDouble(), within(1e-6));
    return run.json().get("snapshots").properties().stream()
        .map(e -> e.getValue().asText())
        .toList();
  }

  /** Asserts that the data has the rows of the plain file, and returns the snapshots read. */
  private static List<String> assertReadsAsPlain(String data, ReadOptions options) {
    return assertReadsAsPlain(data, Loading.loader(options));
  }

  private static List<String> assertReadsAsPlain(String data, DataLoader loader) {
    try (PackedDataset expected = load(PLAIN);
        PackedDataset found = loader.load(data, Losses.LOGISTIC)) {
      assertThat(found.fingerprint()).as(data).isEqualTo(expected.fingerprint());
      assertThat(examples(found)).as(data).isEqualTo(examples(expected));
    }
    return List.copyOf(loader.snapshots().values());
  }

  /** Reads a table, changes it, and reads it again at the first read's snapshot. */
  private static void assertReadsAgainAsBefore(String data, Runnable change) {
    DataLoader first = Loading.loader(DEFAULTS);
    List<String> snapshots = assertReadsAsPlain(data, first);
    change.run();
    var again = new DataLoader(TestSpark.context(), DEFAULTS, first.snapshots());
    assertThat(assertReadsAsPlain(data, again)).hasSize(1).isEqualTo(snapshots);
  }

  private static ReadOptions with(ReadOptions options, String readOption) {
    return options.with(Setting.READ_OPTION, List.of(readOption));
  }

  /** Begins a run, changes the table, loses the cache, and then goes on with the command. */
  private void assertKeepsItsSnapshot(String data, Runnable change) throws IOException {
    Path out = folder.resolve("resumed");
    Map<String, String> snapshots;
    try (Runner runner =
            new Runner(
                RunFolder.open(
                    FileSystem.getLocal(new Configuration()).getRaw(), out.toString(), note -> {}),
                FolderOptions.DEFAULTS,
                note -> {});
        LoadedProblem loaded =
            LoadedProblem.load(
                TestSpark.context(),
                data,
                TrainOptions.DEFAULTS.with(Setting.L2, "1/n"),
                note -> {});
        PackedDataset expected = load(PLAIN)) {
      Fit fit = new Fit(loaded);
      snapshots = loaded.inputs().snapshots();
      var identity =
          new RunIdentity(
              "train",
              fit.options().describe(any -> true),
              loaded.fingerprints(),
              RunIdentity.FORMAT);
      assertThat(runner.run(fit, identity.at(snapshots), loaded.clock(), () -> false)).isFalse();
      change.run();
      Loading.evict(loaded.data());
      assertThat(examples(loaded.data())).isEqualTo(examples(expected));
    }
    assertThat(assertTrainsInto(out, data)).containsExactly(snapshots.get(data));
    assertThat(out.resolve("model/model.json")).content().contains("snapshot of " + data);
    CliRun anew = CliRun.of("train", data, "--out", out, "--overwrite", "--json");
    assertThat(anew.endsWith(0).json().get("rows").asInt()).isGreaterThan(96);
  }

  @Test
  void filesOfSparksFormatsAreRecognised() {
    Dataset<Row> rows = plain(TestSpark.session());
    for (String format : List.of("parquet", "orc", "json")) {
      // Left to itself, Spark would read these by size.
      rows.write().format(format).option("maxRecordsPerFile", 20).save(place(format));
      assertThat(assertReadsAsPlain(place(format), DEFAULTS)).isEmpty();
    }
    rows.write().option("sep", ",,").option("header", true).csv(place("csv"));
    assertReadsAsPlain(place("csv"), with(DEFAULTS.with(Setting.FORMAT, Format.CSV), "sep=,,"));
  }

  @Test
  void aTableOrAViewOfTheCatalogueIsReadByName() {
    SparkSession spark = TestSpark.session();
    plain(spark).write().option("path", folder.resolve("stored").toString()).saveAsTable("stored");
    spark.sql("CREATE TEMPORARY VIEW seen AS SELECT * FROM stored WHERE label < 5");
    assertReadsAsPlain("stored", BY_NAME);
    assertReadsAsPlain("seen", BY_NAME);
    assertThat(refusal("absent", BY_NAME)).contains("absent", "cannot be found");
    spark.sql("DROP TABLE stored");
  }

  @Test
  void faultsAreNamed() throws IOException {
    Path rows = folder.resolve("rows.jsonl");
    Files.writeString(rows, "{\"a\": 1, \"label\": 0}\n{\"a\": 2}\n");
    assertThat(refusal(rows.toString())).contains(rows + ", row 2: the label is missing");
    Files.writeString(rows, "{\"a\": 1, \"label\": 0}\n{\"a\": 2, \n");
    assertThat(refusal(rows.toString()))
        .contains("rows.jsonl, line 2: the line is not a whole JSON");
    assertThat(refusal(PLAIN, DEFAULTS.with(Setting.FORMAT, Format.AVRO)))
        .contains("--conf spark.jars.packages=org.apache.spark:spark-avro_2.13:4.");
    assertThat(refusal(PLAIN, DEFAULTS.with(Setting.FORMAT, new Format("cvs"))))
        .contains("'cvs'", "libsvm, csv");
  }

  @Test
  void noSecretOfAReadOptionIsStored() throws IOException {
    Path out = folder.resolve("run");
    plain(TestSpark.session()).write().orc(place("orc"));
    assertTrainsInto(
        out, place("orc"), "--read-option", "password=sesame,42", "--read-option", "quote='");
    for (String file : List.of("summary.json", "report.html", "model/model.json")) {
      assertThat(out.resolve(file)).content().contains("quote").doesNotContain("sesame");
    }
  }

  private SparkSession withCatalogue(String name) {
    SparkSession spark = TestSpark.session();
    String key = "spark.sql.catalog." + name;
    spark.conf().set(key, "org.apache.iceberg.spark.SparkCatalog");
    spark.conf().set(key + ".type", "hadoop");
    spark.conf().set(key + ".warehouse", folder.resolve(name).toString());
    return spark;
  }

  private void stream(Dataset<Row> more) {
    more.write().mode("append").parquet(folder.resolve("arrivals").toString());
    try {
      more.sparkSession()
          .readStream()
          .schema(SCHEMA)
          .parquet(folder.resolve("arrivals").toString())
          .writeStream()
          .option("checkpointLocation", folder.resolve("progress").toString())
          .trigger(Trigger.AvailableNow())
          .start(folder.resolve("sink").toString())
          .awaitTermination();
    } catch (StreamingQueryException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  @Tag("slow")
  void aStreamingSinkIsReadThroughItsLog() throws IOException {
    Dataset<Row> rows = plain(TestSpark.session());
    stream(rows);
    Files.writeString(folder.resolve("sink/part-uncommitted.parquet"), "PAR1 and then nothing");
    assertKeepsItsSnapshot(folder.resolve("sink").toString(), () -> stream(rows));
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void aDeltaTableIsReadAtOneVersion() throws IOException {
    SparkSession spark = Connectors.session(TestSpark.context(), "", Format.DELTA);
    String place = folder.resolve("a delta table").toString();
    String table = "delta.`" + place + "`";
    Dataset<Row> others =
        spark.sql(
            "SELECT double(col1) a, double(col2) b, double(col3) c, col4 label FROM" + OTHER_ROWS);
    others.write().format("delta").option("delta.enableDeletionVectors", true).save(place);
    plain(spark).union(others).coalesce(1).write().format("delta").mode("overwrite").save(place);
    spark.sql("DELETE FROM " + table + " WHERE a > 50");
    assertKeepsItsSnapshot(place, () -> spark.sql("INSERT INTO " + table + OTHER_ROWS));
    assertThat(assertReadsAsPlain(place, with(DEFAULTS, "versionAsOf=2"))).containsExactly("2");
    assertThat(assertReadsAsPlain(place + "@v2", DEFAULTS)).containsExactly("2");
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void anIcebergTableIsReadAtOneSnapshot() throws IOException {
    SparkSession spark = withCatalogue("lake");
    spark.sql("CREATE TABLE lake.db.t (" + SCHEMA + ") USING iceberg");
    spark.sql("INSERT INTO lake.db.t" + OTHER_ROWS);
    plain(spark).write().mode("append").insertInto("lake.db.t");
    spark.sql("DELETE FROM lake.db.t WHERE a > 50");
    assertThat(assertReadsAsPlain("lake.db.t", BY_NAME)).hasSize(1);
    assertKeepsItsSnapshot(
        folder.resolve("lake/db/t").toString(),
        () -> spark.sql("INSERT INTO lake.db.t" + OTHER_ROWS));
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void anIcebergTableHasTodaysColumnsOnEveryBranch() throws Exception {
    SparkSession spark = withCatalogue("pond");
    spark.conf().set("spark.sql.catalog.pond.cache-enabled", false);
    spark.sql(
        "CREATE TABLE pond.db.t (old double, b double, c double, label int, leak int) USING iceberg");
    plain(spark).selectExpr("*", "int(10 * a * b)").write().insertInto("pond.db.t");
    spark.sql("ALTER TABLE pond.db.t RENAME COLUMN old TO a");
    spark.sql("ALTER TABLE pond.db.t DROP COLUMN leak");
    spark.sql("ALTER TABLE pond.db.t ADD COLUMN leak int");
    String place = folder.resolve("pond/db/t").toString();
    List<String> first = assertReadsAsPlain("pond.db.t", BY_NAME);
    assertThat(assertReadsAsPlain(place, DEFAULTS)).isEqualTo(first);

    var table = Spark3Util.loadIcebergTable(spark, "pond.db.t");
    long id = table.currentSnapshot().snapshotId();
    table.manageSnapshots().createBranch("audit", id).createTag("v1", id).commit();
    spark.sql("INSERT INTO pond.db.t VALUES (90.0, 1.0, 1.0, 0, 1)");
    assertThat(assertReadsAsPlain("pond.db.t.branch_audit", BY_NAME)).isEqualTo(first);
    assertThat(assertReadsAsPlain(place, with(DEFAULTS, "branch=audit"))).isEqualTo(first);
    assertThat(assertReadsAsPlain("pond.db.t", with(BY_NAME, "branch=audit"))).isEqualTo(first);
    try (PackedDataset tagged = load("pond.db.t.tag_v1", BY_NAME)) {
      assertThat(tagged.rows()).isEqualTo(96);
      assertThat(tagged.features()).isEqualTo(4);
    }
    spark.sql("ALTER TABLE pond.db.t DROP COLUMN leak");
    assertKeepsItsSnapshot(
        place + "#branch_audit",
        () -> spark.sql("INSERT INTO pond.db.t.branch_audit" + OTHER_ROWS));
  }

  @Test
  @Tag("slow")
  void aSinkIsReadAgainWithoutItsLaterBatches() {
    Dataset<Row> rows = plain(TestSpark.session());
    stream(rows);
    assertReadsAgainAsBefore(folder.resolve("sink").toString(), () -> stream(rows));
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void aDeltaTableIsFoundByItsLog() {
    SparkSession spark = Connectors.session(TestSpark.context(), "", Format.DELTA);
    String place = folder.resolve("delta").toString();
    plain(spark).write().format("delta").save(place);
    assertThat(assertReadsAsPlain(place, DEFAULTS)).containsExactly("0");
  }

  @Test
  @EnabledForJreRange(maxVersion = 22)
  @Tag("slow")
  void anIcebergTableIsReadAgainWithoutItsLaterRows() {
    SparkSession spark = withCatalogue("pool");
    plain(spark).write().format("iceberg").saveAsTable("pool.db.t");
    assertReadsAgainAsBefore(
        folder.resolve("pool/db/t").toString(),
        () -> spark.sql("INSERT INTO pool.db.t" + OTHER_ROWS));
  }
}
