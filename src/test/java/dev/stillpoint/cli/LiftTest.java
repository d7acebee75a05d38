package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The Gini index, the deciles and the levels of evaluate, against loops over the rows. */
class LiftTest {
  @TempDir Path temp;

  /** Empty text and NaN are gaps. Few combinations, so that most rates tie. */
  private record Policy(String zone, double age, double power, double years, double w, double y) {
    String line() {
      return (zone + "," + age + "," + power + "," + years + "," + w + "," + y).replace("NaN", "");
    }
  }

  private record Scored(Policy row, double rate, double exposure) {
    double actual() {
      return row.w * row.y;
    }

    double expected() {
      return rate * exposure;
    }
  }

  private static List<Policy> policies(int seed, boolean surprises, double least) {
    Random random = new Random(seed);
    List<String> zones =
        surprises ? List.of("a", "a", "b", "c", "new") : List.of("a", "a", "b", "c");
    return Stream.generate(
            () -> {
              String zone = zones.get(random.nextInt(zones.size()));
              double age = 20 + 10 * random.nextInt(4);
              double years = 0.05 + random.nextDouble();
              double y =
                  Math.floor(
                      random.nextExponential() * years * 60 / age * (zone.equals("b") ? 2 : 1));
              return new Policy(
                  zone,
                  surprises && random.nextInt(15) == 0 ? Double.NaN : age,
                  random.nextInt(9) == 0 ? Double.NaN : random.nextInt(3),
                  years,
                  random.nextInt(6) * 0.7,
                  y + least);
            })
        .limit(500)
        .toList();
  }

  private Path write(String name, List<Policy> rows, int files) throws IOException {
    Path folder = Files.createDirectory(temp.resolve(name));
    for (int f = 0; f < files; f++) {
      // Of very different lengths.
      var own =
          rows.subList(
              rows.size() * f * f / (files * files),
              rows.size() * (f + 1) * (f + 1) / (files * files));
      Files.write(
          folder.resolve(f + ".csv"),
          Stream.concat(Stream.of("zone,age,power,years,w,y"), own.stream().map(Policy::line))
              .toList());
    }
    return folder;
  }

  private JsonNode evaluate(Path data) {
    return CliRun.of("evaluate", data, "--model", temp.resolve("run"), "--json").endsWith(0).json();
  }

  @ParameterizedTest
  @CsvSource({
    "poisson, 0, --exposure, 0",
    "tweedie:1.5, 0.01, --exposure, 0",
    "gamma, 0, --exposure, 0.5",
    "squared, 0.01, --exclude, 0"
  })
  void matchLoopsOverTheRowsInAnyOrderAndFiles(String loss, double l2, String years, double least)
      throws IOException {
    List<Policy> held = policies(2, true, least);
    Path whole = write("whole", held, 1);
    Path train = write("train", policies(1, false, least), 1);
    CliRun.of(
            "train",
            train,
            "--out",
            temp.resolve("run"),
            List.of("--label y --weight w --edges age=25,45".split(" ")),
            "--loss",
            loss,
            "--l2",
            l2,
            years,
            "years")
        .endsWith(0);
    Scorer scorer = Model.load(temp.resolve("run")).scorer();
    List<Scored> rows = new ArrayList<>();
    for (Policy row : held) {
      double rate =
          scorer
              .score(Map.of("zone", row.zone, "age", row.age, "power", row.power, "years", 1))
              .score();
      rows.add(new Scored(row, rate, row.w * (loss.equals("squared") ? 1 : row.years)));
    }
    rows.removeIf(one -> one.row.w == 0);
    List<Policy> shuffled = new ArrayList<>(held);
    Collections.shuffle(shuffled, new Random(3));
    for (Path data : List.of(whole, write("shuffled", shuffled, 7))) {
      JsonNode found = evaluate(data);
      assertSums(found, rows);
      assertRanking(found, rows);
      assertLevels(found, rows);
    }
  }

  private static double sum(List<Scored> rows, ToDoubleFunction<Scored> term) {
    return rows.stream().mapToDouble(term).sum();
  }

  private static void assertClose(JsonNode found, double wanted) {
    assertThat(found.asDouble(Double.NaN)).isCloseTo(wanted, within(1e-10));
  }

  private static void assertSums(JsonNode found, List<Scored> rows) {
    assertClose(found.path("exposure"), sum(rows, Scored::exposure));
    assertClose(found.path("actual"), sum(rows, Scored::actual));
    assertClose(found.path("expected"), sum(rows, Scored::expected));
    assertClose(
        found.path("actualToExpected"), sum(rows, Scored::actual) / sum(rows, Scored::expected));
  }

  private static void assertRanking(JsonNode found, List<Scored> rows) {
    double exposure = sum(rows, Scored::exposure);
    double actual = sum(rows, Scored::actual);
    var ties =
        rows.stream()
            .collect(Collectors.groupingBy(Scored::rate, TreeMap::new, Collectors.toList()));
    assertThat(ties).hasSizeBetween(20, 64);
    double area = 0;
    double below = 0;
    for (List<Scored> tie : ties.values()) {
      area +=
          sum(tie, Scored::exposure) / exposure * (below + sum(tie, Scored::actual) / 2) / actual;
      below += sum(tie, Scored::actual);
    }
    assertClose(found.path("gini"), 1 - 2 * area);
    for (int percent = 0; percent <= 100; percent++) {
      assertClose(
          found.path("lorenz").path(percent),
          upTo(ties, exposure * percent / 100, Scored::actual) / actual);
    }
    for (int d = 0; d < 10; d++) {
      JsonNode decile = found.path("deciles").path(d);
      double from = exposure * d / 10;
      double to = exposure * (d + 1) / 10;
      double own = upTo(ties, to, Scored::actual) - upTo(ties, from, Scored::actual);
      assertClose(decile.path("exposure"), exposure / 10);
      assertClose(decile.path("actual"), own);
      assertClose(decile.path("lift"), own / (to - from) / (actual / exposure));
      assertClose(
          decile.path("expected"),
          upTo(ties, to, Scored::expected) - upTo(ties, from, Scored::expected));
    }
  }

  /** The sum of a term over so much exposure of the lowest rates. */
  private static double upTo(
      TreeMap<Double, List<Scored>> ties, double exposure, ToDoubleFunction<Scored> term) {
    double total = 0;
    double left = exposure;
    for (List<Scored> tie : ties.values()) {
      total += Math.max(0, Math.min(1, left / sum(tie, Scored::exposure))) * sum(tie, term);
      left -= sum(tie, Scored::exposure);
    }
    return total;
  }

  private static void assertLevels(JsonNode found, List<Scored> rows) {
    Map<String, Predicate<Policy>> levels = new HashMap<>();
    Stream.of("a", "b", "c")
        .forEach(zone -> levels.put("zone=" + zone, row -> row.zone.equals(zone)));
    levels.put("zone=(unseen)", row -> row.zone.equals("new"));
    levels.put("age<=25", row -> row.age <= 25);
    levels.put("25<age<=45", row -> row.age > 25 && row.age <= 45);
    levels.put("age>45", row -> row.age > 45);
    levels.put("age=(missing)", row -> Double.isNaN(row.age));
    IntStream.range(0, 3).forEach(power -> levels.put("power=" + power, row -> row.power == power));
    levels.put("power=(missing)", row -> Double.isNaN(row.power));
    assertThat(found.path("levels").findValuesAsText("name"))
        .containsExactlyInAnyOrderElementsOf(levels.keySet());
    for (JsonNode level : found.path("levels")) {
      Predicate<Policy> has = levels.get(level.path("name").asText());
      List<Scored> own = rows.stream().filter(one -> has.test(one.row)).toList();
      assertThat(level.path("rows").asInt()).isEqualTo(own.size());
      assertSums(level, own);
    }
  }

  /** A model of the zone alone has each zone's rate, so Pearson's statistic has a closed form. */
  @Test
  void theStandardErrorIsThatOfAPoissonSumWithPearsonsDispersion() throws IOException {
    Path data = Files.writeString(temp.resolve("a.csv"), "zone,y\na,0\na,4\nb,0\nb,8\nb,4\n");
    Object[] train = {
      "train",
      data,
      "--out",
      temp.resolve("run"),
      "--loss",
      "poisson",
      "--l2",
      0,
      "--validation",
      data
    };
    String said = CliRun.of(train).endsWith(0).out();
    assertThat(said).contains("Gini index", "Actual / expected").doesNotContain("R²", "RMSE");
    assertThat(CliRun.of(train).out()).as("read back from summary.json").isEqualTo(said);
    double dispersion = (8 / 2.0 + 32 / 4.0) / 5;
    JsonNode found = evaluate(data);
    assertThat(found.at("/levels/1/stdError").asDouble())
        .isCloseTo(Math.sqrt(dispersion * 12), within(1e-4));
    assertThat(found.path("r2").isNumber()).isTrue();
    assertThat(Files.readString(temp.resolve("run/report.html")))
        .contains("Lorenz curve", "Lift by decile", "Actual against expected")
        .doesNotContain("residuals");
  }

  @Test
  void levelsBeyondTheAxisAreMarked() throws IOException {
    String usual = "c,1\nc,3\nd,1\nd,3\ne,1\ne,3\nf,1\nf,3\ng,1\ng,3\nh,1\nh,3\n";
    Path before = temp.resolve("before.csv");
    Files.writeString(before, "g,y\n" + ("a,1\na,3\nb,1\nb,3\n" + usual).repeat(400));
    Path after = temp.resolve("after.csv");
    Files.writeString(after, "g,y\n" + ("a,3\na,4\nb,0\nb,1\n" + usual).repeat(400));
    Path run = temp.resolve("run");
    Path page = temp.resolve("page.html");
    CliRun.of("train", before, "--out", run, "--loss", "poisson", "--l2", 0).endsWith(0);
    CliRun.of("evaluate", after, "--model", run, "--report", page).endsWith(0);
    assertThat(Files.readString(page))
        .containsOnlyOnce("class=\"above clear\"")
        .containsOnlyOnce("class=\"below clear\"")
        .containsPattern("g(=|&#61;)a<.*\"above clear");
  }

  @Test
  void negativeLabelsHaveDecilesAndNoGiniIndex() throws IOException {
    Path data = Files.writeString(temp.resolve("a.csv"), "x,y\n1,-1\n2,2.5\n3,3\n4,7\n");
    CliRun.of("train", data, "--out", temp.resolve("run"), "--loss", "huber:1").endsWith(0);
    JsonNode found = evaluate(data);
    assertThat(found.has("gini") || found.has("lorenz")).isFalse();
    assertClose(found.at("/deciles/0/actual"), -0.4);
    assertThat(CliRun.of("evaluate", data, "--model", temp.resolve("run")).out())
        .contains("Mean label", "x=4")
        .doesNotContain("Lift", "Gini");
  }
}
