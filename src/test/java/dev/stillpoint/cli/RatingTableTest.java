package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.cli.Policies.Trained;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rating table as a tariff, and the headline's figure. */
class RatingTableTest {
  private static final String COUNTS = "--loss poisson --exposure years --edges age=30,50 ";

  @TempDir Path folder;

  /** A line of rating_table.csv. */
  private record Line(List<String> cells) {
    double number(int at, double empty) {
      return cells.get(at).isEmpty() ? empty : Double.parseDouble(cells.get(at));
    }

    boolean is(String kind) {
      return cells.get(2).equals(kind);
    }

    /** As a tariff's user would look a cell up. */
    boolean holds(String cell) {
      if (cell.isEmpty() || cells.get(0).equals("zone")) {
        return cells.get(1).equals(cell.isEmpty() ? "(missing)" : cell);
      }
      double number = Double.parseDouble(cell);
      return !cells.get(1).equals("(missing)")
          && number > number(3, -1e9)
          && number <= number(4, 1e9);
    }
  }

  private static List<Map<String, String>> policies() {
    Random random = new Random(5);
    List<Map<String, String>> rows = new ArrayList<>();
    for (int i = 0; i < 400; i++) {
      int age = 18 + random.nextInt(50);
      int zone = random.nextInt(3);
      rows.add(
          Map.of(
              "age", "" + age,
              "zone", "z" + zone,
              "power", i % 9 == 0 ? "" : "" + random.nextInt(5),
              "years", "" + (zone == 2 ? 2 : 0.25) * (1 + random.nextInt(4)),
              "label", "" + random.nextInt(age < 30 ? 5 : 2 + zone)));
    }
    return rows;
  }

  private Trained train(String options) throws IOException {
    List<String> names = List.of("age", "zone", "power", "years", "label");
    StringBuilder text = new StringBuilder(String.join(",", names) + "\n");
    policies()
        .forEach(
            row -> text.append(String.join(",", names.stream().map(row::get).toList()) + "\n"));
    return Policies.train(folder, Policies.write(folder, text.toString()), 0, options);
  }

  private static List<Line> table(Trained fit) throws IOException {
    return Files.readAllLines(fit.folder().resolve("rating_table.csv")).stream()
        .skip(1)
        .map(line -> new Line(List.of(line.split(",", -1))))
        .toList();
  }

  private static double price(List<Line> table, Map<String, String> row) {
    double price = table.get(0).number(6, 0) * Double.parseDouble(row.get("years"));
    for (String column : List.of("age", "zone", "power")) {
      String cell = row.get(column);
      List<Line> own = table.stream().filter(line -> line.cells.get(0).equals(column)).toList();
      Line found =
          own.stream().filter(line -> line.holds(cell)).findFirst().orElse(own.get(own.size() - 1));
      price *= Math.pow(found.number(6, 0), found.is("per-unit") ? Double.parseDouble(cell) : 1);
    }
    return price;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--l2 0.01", "--l2 0.01 --no-intercept", "--standard-errors robust", "--l2 0"})
  void theTableAloneGivesEveryPrediction(String options) throws IOException {
    Trained fit = train(COUNTS + options);
    List<Line> table = table(fit);
    Scorer scorer = Model.load(fit.folder()).scorer();
    List<Map<String, String>> rows = new ArrayList<>(policies());
    rows.add(Map.of("age", "", "zone", "new", "power", "", "years", "3"));
    for (Map<String, String> row : rows) {
      assertThat(price(table, row))
          .isCloseTo(scorer.score(new HashMap<String, Object>(row)).score(), within(1e-12));
    }
    for (String column : List.of("age", "zone")) {
      List<Line> own = table.stream().filter(line -> line.cells.get(0).equals(column)).toList();
      double most = own.stream().mapToDouble(line -> line.number(5, 0)).max().orElseThrow();
      for (Line line : own) {
        double years =
            policies().stream()
                .filter(row -> line.holds(row.get(column)))
                .mapToDouble(row -> Double.parseDouble(row.get("years")))
                .sum();
        assertThat(line.number(5, -1)).isCloseTo(years, within(1e-9));
        assertThat(line.is("base")).isEqualTo(line.number(5, 0) == most);
        assertThat(line.number(6, 0) == 1 || !line.is("base")).isTrue();
      }
    }
  }

  /**
   * The base rate times the factors of the lines with these levels, each of which must be there.
   */
  private static double product(Trained fit, String... levels) throws IOException {
    List<Line> table = table(fit);
    double price = table.get(0).number(6, 0);
    for (String level : levels) {
      List<Line> found =
          table.stream()
              .filter(line -> level.equals(line.cells.get(0) + " " + line.cells.get(1)))
              .toList();
      assertThat(found).as(level).hasSize(1);
      price *= found.get(0).number(6, 0);
    }
    return price;
  }

  private static double score(Trained fit, Map<String, ?> row) throws IOException {
    return Model.load(fit.folder()).scorer().score(new HashMap<String, Object>(row)).score();
  }

  @Test
  void gapsInACrossHaveTheirFactors() throws IOException {
    Trained fit =
        train(
            COUNTS
                + "--l2 0 --reference age=20 --reference zone=z0 --log power --cross zone:power --cross age:zone");
    assertThat(
            product(
                fit,
                "age (missing)",
                "zone z1",
                "power log(power)=(missing)",
                "zone:power zone=z1:power=(missing)",
                "age:zone age=(missing):zone=z1"))
        .isCloseTo(
            score(fit, Map.of("age", "", "zone", "z1", "power", "", "years", "1")), within(1e-12));
  }

  @Test
  void aListHasNoBaseEvenIfNoRowHadTwoValues() throws IOException {
    String rows =
        """
        {"label":5,"tags":["a"]}
        {"label":2,"tags":["b"]}
        {"label":1,"tags":[]}
        """;
    Path data = Files.writeString(folder.resolve("tags.jsonl"), rows.repeat(3));
    Trained fit = Policies.train(folder, data, 0, "--loss poisson --l2 0.1");
    assertThat(product(fit, "tags a", "tags b"))
        .isCloseTo(score(fit, Map.of("tags", List.of("a", "b"))), within(1e-12));
  }

  /**
   * With one column, the error of a level's logarithm is the root of 1/claims + 1/base's claims.
   */
  @Test
  void theIntervalsAreThoseOfARateRatio() throws IOException {
    List<Line> table =
        table(train("--loss poisson --exposure years --features zone --standard-errors model"));
    double[] claims = new double[3];
    policies()
        .forEach(
            row -> claims[row.get("zone").charAt(1) - '0'] += Integer.parseInt(row.get("label")));
    Line first = table.get(1);
    double spread = Math.exp(1.959963984540054 * Math.sqrt(1 / claims[0] + 1 / claims[2]));
    assertThat(first.number(7, 0)).isCloseTo(first.number(6, 0) / spread, within(1e-8));
    assertThat(first.number(8, 0)).isCloseTo(first.number(6, 0) * spread, within(1e-8));
  }

  @Test
  void theSummaryLeadsWithTheModelAndItsGainOverAConstant() throws IOException {
    Path data = Policies.write(folder, "x,w,label\n0,2,no\n0,1,yes\n1,4,no\n1,1,yes\n");
    double constant = -(0.25 * Math.log(0.25) + 0.75 * Math.log(0.75));
    assertThat(
            Policies.train(folder, data, 0, "--weight w").summary().path("constantLoss").asDouble())
        .isCloseTo(constant, within(1e-12));
    // The line through the two means leaves a variance of 1 out of 2.
    data = Policies.write(folder, "x,y\n0,0\n0,2\n1,2\n1,4\n");
    assertThat(
            CliRun.of("train", data, "--loss=squared", "--l2=0", "--out", folder.resolve("run"))
                .endsWith(0)
                .out())
        .startsWith(
            "A linear regression of 'y': its loss on the training rows is 50.0% below that of the best constant prediction.");
  }
}
