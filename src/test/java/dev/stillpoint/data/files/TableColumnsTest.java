package dev.stillpoint.data.files;

import static dev.stillpoint.data.dataset.Loading.examples;
import static dev.stillpoint.data.dataset.Loading.load;
import static dev.stillpoint.data.dataset.Loading.refusal;
import static dev.stillpoint.data.dataset.Loading.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.Setting;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.InputCase;
import dev.stillpoint.data.dataset.Loading;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.ScoringData;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.TableRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Folders and files with differing columns make the same table in every format. */
class TableColumnsTest {
  @TempDir Path temp;

  private static void assertRmse(InputCase given, int command) {
    assertThat(given.run(command, "--json").endsWith(0).json().findValue("rmse").asDouble())
        .isCloseTo(given.right("rmse").asDouble(), within(1e-4));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"csv-folders", "column-added-later", "read-option-totals", "read-option-quotes"})
  @Tag("slow")
  void aCaseHasItsCoefficients(String name) throws IOException {
    InputCase given = InputCase.copy(name, temp);
    given.run(0, "--l2=1/n").endsWith(0);
    given.assertCoefficients("run", "value", given.right("coefficients"));
  }

  @Test
  @Tag("slow")
  void aGlobAndASubfolderKeepTheirColumn() throws IOException {
    InputCase given = InputCase.copy("glob-of-folders", temp);
    given.run(0, "--l2=1/n").endsWith(0);
    given.run(1, "--l2=1/n").endsWith(0);
    given.assertCoefficients("glob", "value", given.right("coefficients"));
    given.assertCoefficients("run", "value", given.right("coefficients"));
    assertRmse(given, 2);
  }

  @Test
  @Tag("slow")
  void codesStayAsSpelled() throws IOException {
    InputCase given = InputCase.copy("folder-codes", temp);
    given.run(0, "--l2=1/n").endsWith(0);
    assertRmse(given, 1);
    given.run(2).endsWith(0);
    assertThat(given.table("scores.csv").stream().map(row -> row.get("DEPOT")).distinct())
        .containsExactly("01", "04", "07", "61");
  }

  private static void write(Path folder, String format, String rows) {
    TestSpark.session()
        .sql("SELECT * FROM VALUES " + rows)
        .coalesce(1)
        .write()
        .format(format)
        .option("header", true)
        .save(folder.toString());
  }

  private static List<Map<Integer, Double>> scored(Path path, PackedDataset trained) {
    try (ScoringData data =
        Loading.loader(ReadOptions.DEFAULTS)
            .loadForScoring(path.toString(), trained.mapping(), null, List.of())) {
      return values(examples(data));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet", "orc", "json"})
  @Tag("slow")
  void everyLayoutGivesTheRowsOfOneFile(String format) throws IOException {
    String flat =
        Loading.write(
            temp.resolve("flat.csv"),
            "a,label,new,rate,site\n1,0,,0.5,01\n2,1,,0.5,01\n3,0,7,0.5,a b/c\n,1,9,1.5,\n");
    Path table = temp.resolve("seed=3/label=x/a [1]");
    write(table.resolve("rate=0.5/site=01"), format, "(1, 0), (2, 1) t(a, label)");
    write(table.resolve("rate=0.5/site=a b%2Fc"), format, "(3L, 0, 7) t(a, label, new)");
    write(
        table.resolve("rate=1.5/site=__HIVE_DEFAULT_PARTITION__"), format, "(1, 9) t(label, new)");
    try (PackedDataset expected =
        load(flat, ReadOptions.DEFAULTS.with(Setting.CATEGORICAL, List.of("site")))) {
      for (String data : List.of("", "/*", "/rate=*/*/part-*")) {
        try (PackedDataset found =
            load(table + data, ReadOptions.DEFAULTS.with(Setting.CATEGORICAL, List.of("site")))) {
          assertThat(found.mapping()).as(data).isEqualTo(expected.mapping());
          assertThat(examples(found)).as(data).isEqualTo(examples(expected));
        }
      }
      Path part = table.resolve("rate=0.5/site=a b%2Fc");
      try (var files = Files.newDirectoryStream(part, "part-*")) {
        assertThat(scored(part, expected))
            .isEqualTo(scored(files.iterator().next(), expected))
            .isEqualTo(values(examples(expected)).subList(2, 3));
      }
    }
  }

  @Test
  void orcMakesNoNumbersOfText() {
    write(temp.resolve("data/1"), "orc", "(1, 0), (2, 1) t(a, label)");
    write(temp.resolve("data/2"), "orc", "('x', 0) t(a, label)");
    assertThat(refusal(temp + "/data")).contains("data/2/part-", "column 'a' has the type string");
  }

  @Test
  void aFolderInThePathIsReadOnlyOnRequest() throws IOException {
    Path folder = Files.createDirectories(temp.resolve("far=1/table/a=9/target=x/near=2"));
    String file = Loading.write(folder.resolve("rows.csv"), "a,label\n1,0\n2,1\n");
    try (PackedDataset plain = load(file);
        PackedDataset asked =
            load(file, ReadOptions.DEFAULTS.with(Setting.FEATURES, List.of("a", "near")));
        PackedDataset based =
            load(
                file,
                ReadOptions.DEFAULTS.with(
                    Setting.READ_OPTION,
                    Loading.pairs(Map.of("basePath", folder.getParent().toString()))))) {
      assertThat(values(examples(plain))).containsExactly(Map.of(0, 1.0), Map.of(0, 2.0));
      assertThat(values(examples(asked)))
          .containsExactly(Map.of(0, 1.0, 1, 2.0), Map.of(0, 2.0, 1, 2.0));
      assertThat(examples(based)).isEqualTo(examples(asked));
    }
    assertThat(refusal(file, ReadOptions.DEFAULTS.with(Setting.WEIGHT, "far")))
        .contains("no column 'far'");
  }

  @Test
  void aFolderHasADecimalPointBesideFilesWithoutHeaderOrPoints() throws IOException {
    for (String rate : List.of("0.5", "1.5")) {
      Loading.write(
          Files.createDirectories(temp.resolve("data/rate=" + rate)).resolve("rows.csv"),
          "0;2,5\n1;3,5\n");
    }
    try (PackedDataset data =
        load(
            temp + "/data",
            ReadOptions.DEFAULTS.with(Setting.NO_HEADER, true).with(Setting.LABEL, "c1"))) {
      assertThat(values(examples(data)))
          .startsWith(Map.of(0, 2.5, 1, 0.5))
          .endsWith(Map.of(0, 3.5, 1, 1.5));
    }
  }

  @Test
  void aModelOfFormatTwoReadsAFoldersNumberWithoutItsZeros() {
    write(temp.resolve("month=02"), "parquet", "(3, 0) t(a, label)");
    FeatureMapping old =
        FeatureMapping.table(List.of(ColumnMapping.categorical("month", List.of("02", "2"))), 0)
            .with(new TableRules(CellRules.FORMAT_TWO, Map.of()));
    try (ScoringData data =
        Loading.loader(ReadOptions.DEFAULTS)
            .loadForScoring(temp.toString(), old, null, List.of())) {
      assertThat(values(examples(data))).containsExactly(Map.of(1, 1.0));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "parquet"})
  void aFileOfAnotherTableIsRefused(String format) {
    write(temp.resolve("data/1"), format, "(1, 0), (2, 1) t(a, label)");
    write(temp.resolve("data/2"), format, "(1, 0) t(b, c)");
    assertThat(refusal(temp + "/data")).contains("data/2/part-", "none of the columns");
  }
}
