package dev.stillpoint.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.InputException;
import dev.stillpoint.TestSpark;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.Notation;
import dev.stillpoint.model.features.TableRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The query on Spark against the plain scorer, on cells that random tables seldom have. */
class SqlTest {
  private static final String TABLE = "export_rows";

  private static final List<String> CELLS =
      Arrays.asList(
          ("pro|Pro|PRO|pRo|\t pro\u3000|basic|BASIC|new|7|7.0|7.00|7.000|7,0|7,000|0.7e1|7e+0|007|007.0|+7"
                  + "|1.5|1.50|1.500|1,5|-0|0|1|1.0|1.0E7|10000000|1e+07|2E1|2e1|20|yes|Y|true|off|F|maybe"
                  + "|12345678901234567890|12345678901234567891|0.30000000000000004|0.3||NA|na|?|.|\\N"
                  + "|(missing)|-999|-999.00|None|Zürich|ZÜRICH|Москва|МОСКВА|Омск|οδός|東京|大阪|a'b\\|${x}"
                  + "|a\u0000b|two\r\nlines|😀|नमस्ते|한국")
              .split("\\|"));

  private static Model model(FeatureMapping mapping, String... classes) {
    Labels labels =
        classes.length == 0
            ? Labels.numeric()
            : new Labels(Labels.Kind.MULTICLASS, null, List.of(classes));
    Architecture shape =
        Architecture.linear(
            classes.length == 0 ? Losses.SQUARED : Losses.SOFTMAX,
            mapping.size(),
            labels.outputs(),
            true);
    return new Model(
        shape, new Random(1).doubles(shape.size(), -1, 1).toArray(), mapping, labels, Map.of());
  }

  private static FeatureMapping table(CellRules rules, List<Cross> crosses, ColumnMapping... all) {
    return FeatureMapping.table(List.of(all), crosses, 10).with(new TableRules(rules, Map.of()));
  }

  /** Each of the model's columns holds the same cells. */
  private static Dataset<Row> run(Model model, ExportOptions options, List<String> cells) {
    StructType schema = new StructType().add("id", "int");
    for (ColumnMapping column : model.mapping().columns()) {
      schema = schema.add(column.name(), "string");
    }
    List<Row> rows = new ArrayList<>();
    for (String cell : cells) {
      Object[] row = new Object[schema.size()];
      Arrays.fill(row, cell);
      row[0] = rows.size();
      rows.add(RowFactory.create(row));
    }
    TestSpark.session().createDataFrame(rows, schema).createOrReplaceTempView(TABLE);
    String sql = Export.sql(model, options, new SqlOptions(Dialect.SPARK, TABLE, List.of("id")));
    return TestSpark.session().sql(sql).orderBy("id");
  }

  /** Asserts that all predictions are the scorer's, and returns the cells that have none. */
  private static List<String> unscored(FeatureMapping mapping, boolean strict, List<String> cells) {
    Model model = model(mapping);
    var options = new ExportOptions(Threshold.EVEN, List.of(), "features", strict);
    List<Row> rows = run(model, options, cells).collectAsList();
    assertThat(rows).hasSameSizeAs(cells);
    List<String> unscored = new ArrayList<>();
    for (int r = 0; r < cells.size(); r++) {
      String cell = cells.get(r);
      Map<String, Object> row = new HashMap<>();
      mapping.columns().forEach(column -> row.put(column.name(), cell));
      if (rows.get(r).isNullAt(1)) {
        unscored.add(cell);
      } else {
        assertThat(rows.get(r).getDouble(1))
            .as(cell)
            .isCloseTo(model.scorer().score(row).score(), within(1e-9));
      }
    }
    return unscored;
  }

  @Test
  @Tag("slow")
  void everySpellingFindsTheScorersValue() {
    Random random = new Random(0);
    List<String> values =
        CELLS.stream()
            .map(CellRules.USUAL::category)
            .distinct()
            .filter(v -> !v.matches("-999.*|None"))
            .toList();
    List<ColumnMapping> columns = new ArrayList<>();
    for (double share : new double[] {0.15, 0.3, 0.5, 1}) {
      List<String> some = values.stream().filter(value -> random.nextDouble() < share).toList();
      columns.add(ColumnMapping.categorical("c" + columns.size(), some));
    }
    columns.add(ColumnMapping.categorical("flag", List.of("no", "yes", "maybe", "(missing)")));
    columns.add(
        ColumnMapping.categorical("plain", List.of("Москва", "Zürich", "007", "7", "1.50")));
    CellRules rules = CellRules.USUAL.withMissing(List.of("-999", "none"));
    FeatureMapping mapping = table(rules, List.of(), columns.toArray(ColumnMapping[]::new));
    // One of the columns has a long code, and this is another with a decimal mark.
    assertThat(unscored(mapping, false, CELLS)).isSubsetOf("0.30000000000000004");
  }

  @Test
  @Tag("slow")
  void hashesAndTheirCrossesAreTheScorers() {
    CellRules rules = CellRules.USUAL.withMissing(List.of("-999", "none"));
    List<Cross> crosses = List.of(new Cross(0, 1, true, List.of()));
    ColumnMapping listed = ColumnMapping.categorical("listed", List.of("pro", "7", "(missing)"));
    for (CellRules own :
        List.of(rules, rules.withText(List.of("na"), true), CellRules.FORMAT_TWO)) {
      assertThat(unscored(table(own, crosses, ColumnMapping.hashed("é"), listed), false, CELLS))
          .isEmpty();
    }
  }

  @Test
  void aCellThatNeedsANormalFormGetsNoPredictionUnlessItIsListed() {
    ColumnMapping column = ColumnMapping.categorical("c", List.of("pro", "m²", "é", "οδός"));
    List<String> cells = List.of("ｐｒｏ", "e\u0301", "m²", "m2", "ΟΔΌΣ", "οδΌΣ", "ผู้นำ", "É");
    assertThat(unscored(table(CellRules.USUAL, List.of(), column), false, cells))
        .containsExactly("ｐｒｏ", "e\u0301", "οδΌΣ");
  }

  @Test
  void writtenNumbersAndDatesAreReadOrGetNoPrediction() {
    ColumnMapping number = ColumnMapping.number("x", 0.5);
    assertThat(
            unscored(
                table(
                    CellRules.USUAL.withUnit("%"),
                    List.of(),
                    number.writtenIn(Notation.DECIMAL_COMMA)),
                false,
                List.of("12%", "-1.000,5 %", "0", "NA", "12", "$3", "many")))
        .containsExactly("12", "$3", "many");
    assertThat(
            unscored(
                table(CellRules.USUAL, List.of(), number.writtenIn(Notation.DAY_FIRST)),
                false,
                List.of(
                    "3/4/2021",
                    "3/4/21",
                    "3/4/69",
                    "3/4/68",
                    "03.04.2021 18:30",
                    "2021-04-03T01:00:00+02:00",
                    "",
                    "4/30/2021",
                    "7")))
        .containsExactly("3/4/68", "4/30/2021", "7");
  }

  @Test
  void aGapIsRefusedOnRequest() {
    List<String> cells = Arrays.asList("1", "NA", null);
    for (ColumnMapping column :
        List.of(
            ColumnMapping.log("x", 2),
            ColumnMapping.bins("x", List.of(1.0), true),
            ColumnMapping.categorical("x", List.of("1", "(missing)")),
            ColumnMapping.hashed("x"))) {
      assertThat(unscored(table(CellRules.USUAL, List.of(), column), true, cells))
          .containsExactly("NA", null);
    }
  }

  @Test
  void namesStayText() {
    String[] classes = {"a`b", "${env:HOME}", "it's\\"};
    Model model =
        model(table(CellRules.USUAL, List.of(), ColumnMapping.number("${x}`.y", 0)), classes);
    Dataset<Row> scored = run(model, ExportOptions.DEFAULTS, List.of("-90", "90"));
    assertThat(scored.columns())
        .containsExactly(
            "id", "prediction", "probability_a`b", "probability_${env:HOME}", "probability_it's\\");
    assertThat(scored.collectAsList().stream().map(row -> row.getString(1)))
        .containsExactlyElementsOf(
            Stream.of(-90, 90)
                .map(x -> model.scorer().score(Map.of("${x}`.y", x)).label())
                .toList());
  }

  @Test
  void aListIsNotTakenForAnUnseenValue() {
    TestSpark.session().sql("SELECT array('a') AS c").createOrReplaceTempView(TABLE);
    Model model =
        model(table(CellRules.USUAL, List.of(), ColumnMapping.categorical("c", List.of("a"))));
    assertThatThrownBy(() -> TestSpark.session().sql(sql(model, Dialect.SPARK, TABLE)))
        .hasMessageContaining("DATATYPE_MISMATCH");
  }

  private static String sql(Model model, Dialect dialect, String table) {
    return Export.sql(model, ExportOptions.DEFAULTS, new SqlOptions(dialect, table, List.of()));
  }

  private static Model ofNumbers(Stream<String> names) {
    return model(FeatureMapping.table(names.map(n -> ColumnMapping.number(n, 0)).toList(), 0));
  }

  @Test
  void aTablesNameIsQuotedPartByPart() {
    Model model = ofNumbers(Stream.of("x"));
    assertThat(sql(model, Dialect.DUCKDB, "my db.\"a.b\"")).contains("FROM \"my db\".\"a.b\" AS");
    assertThat(sql(model, Dialect.POSTGRESQL, "a\"; DROP b")).contains("FROM \"a\"\"; DROP b\" AS");
    assertThatThrownBy(() -> sql(model, Dialect.SPARK, "a..b")).isInstanceOf(InputException.class);
  }

  @Test
  void whatAnEngineCannotHoldIsRefusedByName() {
    assertThatThrownBy(() -> sql(ofNumbers(Stream.of("Age", "age")), Dialect.DUCKDB, TABLE))
        .hasMessageStartingWith("DuckDB cannot tell the columns 'Age' and 'age' apart");
    Model alike = ofNumbers(Stream.of("я".repeat(31) + "а", "я".repeat(31) + "б"));
    assertThatThrownBy(() -> sql(alike, Dialect.POSTGRESQL, TABLE))
        .hasMessageContaining("63 bytes");
    assertThatThrownBy(() -> sql(ofNumbers(Stream.of("a\0b")), Dialect.POSTGRESQL, TABLE))
        .hasMessageStartingWith("PostgreSQL cannot write 'a?b'");
    Model wide = ofNumbers(IntStream.range(0, 1700).mapToObj(j -> "x" + j));
    assertThatThrownBy(() -> sql(wide, Dialect.POSTGRESQL, TABLE)).hasMessageContaining("1,664");
  }
}
