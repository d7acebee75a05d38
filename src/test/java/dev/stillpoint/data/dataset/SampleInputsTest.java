package dev.stillpoint.data.dataset;

import static dev.stillpoint.data.dataset.Loading.examples;
import static dev.stillpoint.data.dataset.Loading.load;
import static dev.stillpoint.data.dataset.Loading.refusal;
import static dev.stillpoint.data.dataset.Loading.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.Setting;
import dev.stillpoint.SharedData;
import dev.stillpoint.data.dataset.Loading.Example;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every file in {@code inputs/} gives what the README beside it states. */
class SampleInputsTest {
  private static final String INPUTS = "src/test/resources/inputs/";
  private static final List<String> COLUMNS = List.of("tenure", "spend", "visits", "tickets");
  private static final List<Example> CLEAN = new ArrayList<>();

  @BeforeAll
  static void readCleanRowsNaively() throws IOException {
    for (String line : Files.readAllLines(Path.of(INPUTS, "clean.csv")).subList(1, 13)) {
      double[] cells = Arrays.stream(line.split(",")).mapToDouble(Double::parseDouble).toArray();
      CLEAN.add(Example.of(2 * cells[4] - 1, Arrays.copyOf(cells, 4)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "clean.libsvm, 1, 0, 1",
    "zero-based.libsvm, 0, 0, 1",
    "unsorted-indices.libsvm, 1, 0, 1",
    "comments.libsvm, 1, 0, 1",
    "qid.libsvm, 1, 0, 1",
    "whitespace.libsvm, 1, 0, 1",
    "bom-crlf.libsvm, 1, 0, 1",
    "label-only-row.libsvm, 1, 0, 1",
    "labels-plus-minus.libsvm, 1, -1, +1",
    "labels-1-2.libsvm, 1, 1, 2",
    "scientific.libsvm, 1, 0.0, 1.0",
    "clean.libsvm.gz, 1, 0, 1",
    "parts, 1, 0, 1",
    "parts/part*, 1, 0, 1"
  })
  void libsvmIsSameAsClean(String file, int firstIndex, String negative, String positive) {
    try (PackedDataset data = load(INPUTS + file)) {
      assertThat(examples(data)).isEqualTo(CLEAN);
      assertThat(data.mapping()).isEqualTo(FeatureMapping.indexed(firstIndex, 4));
      assertThat(data.labels().classes()).containsExactly(negative, positive);
      assertThat(data.notes()).hasSize(2 - firstIndex);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "clean.csv, 1, The label is column",
    "semicolon-decimal-comma.csv, 1, decimal comma",
    "string-labels.csv, yes, The positive class is 'yes'",
    "title-row.csv, 1, skipped line 1",
    "quoted-empty-rows.csv, 1, 6 of 12 rows"
  })
  void tableIsSameAsClean(String file, String positive, String note) {
    try (PackedDataset data = load(INPUTS + file)) {
      assertThat(examples(data)).isEqualTo(CLEAN);
      assertThat(data.mapping().names()).isEqualTo(COLUMNS);
      assertThat(data.labels().classes()).endsWith(positive);
      assertThat(String.join("\n", data.notes())).containsOnlyOnce(note);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "duplicate-index.libsvm | , line 4: | duplicate index 2",
        "nan-value.libsvm | , line 7: | feature 3 is 'NaN'",
        "truncated.libsvm | , line 12: | is missing. The file may be truncated",
        "huge-index.libsvm | , line 9: | index '2147483648' is above 268435456",
        "empty.libsvm | ' has' | no rows",
        "single-class.libsvm | ' has' | only one class, label '1', in 12 rows",
        "extra-field.csv | , line 8: | has 6 fields, the header has 5"
      })
  void faultIsNamedWithItsPlace(String file, String place, String cause) {
    assertThat(refusal(INPUTS + file)).startsWith(INPUTS + file + place).contains(cause);
  }

  @Test
  void gapIsFilledWithTheMeanOrRefused() {
    double mean =
        (CLEAN.stream().mapToDouble(row -> row.values().getOrDefault(1, 0.0)).sum() - 0.5) / 11;
    try (PackedDataset data = load(INPUTS + "empty-cell.csv")) {
      assertThat(data.mapping().columns().get(1).fill()).isCloseTo(mean, within(1e-15));
      assertThat(examples(data).get(3).values().get(1)).isCloseTo(mean, within(1e-15));
      assertThat(String.join("\n", data.notes())).containsOnlyOnce("'spend' (1 row)");
    }
    var strict = ReadOptions.DEFAULTS.with(Setting.MISSING, ReadOptions.Missing.ERROR);
    assertThat(refusal(INPUTS + "empty-cell.csv", strict)).contains("line 5", "'spend'");
  }

  @Test
  void textColumnGetsAFeatureForEachValue() {
    try (PackedDataset data = load(INPUTS + "categorical.csv")) {
      assertThat(data.mapping().names()).endsWith("plan=basic", "plan=pro", "plan=team, annual");
      assertThat(examples(data).get(2)).isEqualTo(Example.of(1, 0.5, -1, 0, 1.25, 0, 0, 1));
      assertThat(data.notes()).anyMatch(note -> note.contains("'plan' (3)"));
    }
    var without = ReadOptions.DEFAULTS.with(Setting.EXCLUDE, List.of("plan"));
    try (PackedDataset data = load(INPUTS + "categorical.csv", without)) {
      assertThat(examples(data)).isEqualTo(CLEAN);
    }
  }

  @Test
  void scoringIgnoresUnknownFeaturesWithOneWarning() {
    try (ScoringData data = score("predict-more-features.libsvm", FeatureMapping.indexed(1, 4))) {
      assertThat(values(examples(data))).isEqualTo(values(CLEAN));
      assertThat(data.notes()).singleElement().asString().contains("2 values of unknown features");
    }
  }

  @Test
  void scoringKeepsTheStoredIndexBase() {
    try (ScoringData data = score("predict-fewer-features.libsvm", FeatureMapping.indexed(1, 4))) {
      assertThat(values(examples(data)))
          .isEqualTo(values(List.of(CLEAN.get(1), CLEAN.get(3), CLEAN.get(5))));
      assertThat(data.notes()).isEmpty();
    }
    try (ScoringData data = score("clean.libsvm", FeatureMapping.indexed(0, 5))) {
      assertThat(examples(data).get(0).values()).containsOnlyKeys(1, 3, 4);
    }
  }

  @Test
  void scoringMatchesColumnsByName() {
    var columns = COLUMNS.stream().map(name -> ColumnMapping.number(name, 0)).toList();
    try (ScoringData data = score("predict-reordered.csv", FeatureMapping.table(columns, 0))) {
      assertThat(values(examples(data))).isEqualTo(values(CLEAN));
    }
  }

  @Test
  void publicTablesNeedOnlyTheirLabel() {
    try (PackedDataset data =
        load(SharedData.path("wdbc.csv"), ReadOptions.DEFAULTS.with(Setting.LABEL, "diagnosis"))) {
      assertThat(data.features()).isEqualTo(30);
      assertThat(data.notes()).anyMatch(note -> note.contains("'M' (212 of 569 rows)"));
    }
    var bank = ReadOptions.DEFAULTS.with(Setting.LABEL, "conversion");
    try (PackedDataset data = load(SharedData.path("bank-additional.csv"), bank)) {
      assertThat(data.mapping().columns()).filteredOn(c -> c.categories().isEmpty()).hasSize(10);
      assertThat(data.notes()).anyMatch(note -> note.contains("'yes' (451 of 4119 rows)"));
    }
  }

  private static ScoringData score(String file, FeatureMapping mapping) {
    return Loading.loader(ReadOptions.DEFAULTS)
        .loadForScoring(INPUTS + file, mapping, null, List.of());
  }
}
