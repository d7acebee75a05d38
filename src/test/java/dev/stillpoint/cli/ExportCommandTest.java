package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExportCommandTest {
  private static final String DATA = "examples/churn.csv";

  @TempDir static Path model;
  @TempDir Path folder;

  @BeforeAll
  static void train() {
    CliRun.of("train", DATA, "--label", "churned", "--l2", "0.01", "--out", model).endsWith(0);
  }

  private CliRun export(String out, Object... options) {
    return CliRun.of("export", "--model", model, "--out", folder.resolve(out), List.of(options));
  }

  private static Dataset<Row> csv(Object file) {
    return TestSpark.session().read().option("header", true).csv(file.toString());
  }

  @Test
  void theQueryGivesPredictsColumnsUnderTheSameOptions() throws IOException {
    List<String> options = List.of("--keep=customer_id", "--threshold=0.3", "--missing-value=3");
    CliRun.of(
            "export",
            "--model",
            model,
            "--out",
            folder.resolve("m.sql"),
            "--table=export_churn",
            options)
        .endsWith(0);
    Path expected = folder.resolve("p.csv");
    CliRun.of("predict", DATA, "--model", model, "--out", expected, options).endsWith(0);
    csv(DATA).createOrReplaceTempView("export_churn");
    Dataset<Row> found = TestSpark.session().sql(Files.readString(folder.resolve("m.sql")));

    assertThat(found.columns()).isEqualTo(csv(expected).columns());
    Dataset<Row> agreeing =
        found
            .as("a")
            .join(csv(expected).as("b"), new String[] {"customer_id", "prediction"})
            .where("abs(a.probability_yes - CAST(b.probability_yes AS DOUBLE)) < 1e-12");
    assertThat(agreeing.count()).isEqualTo(csv(DATA).count());
  }

  @Test
  void aFileIsReplacedOnlyOnRequestAndByAWholeOne() throws IOException {
    Path file = Files.writeString(folder.resolve("m.sql"), "mine");
    assertThat(export("m.sql").endsWith(2).err()).contains("exists. Add --overwrite");
    export("m.sql", "--overwrite", "--table=a..b").endsWith(2);
    assertThat(file).hasContent("mine");
    export("m.sql", "--overwrite", "--dialect=duckdb").endsWith(0);
    assertThat(file).content().contains("DuckDB");
    assertThat(folder.toFile().list()).containsExactly("m.sql");

    Files.createDirectory(folder.resolve("d.onnx"));
    assertThat(export("d.onnx", "--overwrite").endsWith(2).err()).contains("is a folder");
    assertThat(export("m.sql/below.sql").endsWith(1).err())
        .contains("Cannot write to", "is not a directory")
        .doesNotContain("Exception");
  }

  @ParameterizedTest
  @CsvSource({
    "m.txt, --json, must end in .sql or .onnx",
    "m.onnx, --keep=id, --keep is for SQL",
    "m.sql, --dialect=mysql, duckdb",
    "m.sql, --threshold=2, from 0 to 1",
    "m.sql, rows.csv, export reads no data"
  })
  void aMistakeGetsOneMessageAndNoFile(String out, String option, String message) {
    assertThat(export(out, option).endsWith(2).err()).contains(message);
    assertThat(folder).isEmptyDirectory();
  }
}
