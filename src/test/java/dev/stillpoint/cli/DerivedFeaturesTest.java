package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stillpoint.TestSpark;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.features.RowEncoder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Crosses, logarithms and bins, against the same columns made by hand. */
class DerivedFeaturesTest {
  private static final String HEADER = "city,plan,x,count,label";
  private static final String DERIVED =
      "--cross city:plan --cross plan:x --cross x:count --log count";

  @TempDir static Path folder;

  private record Click(String city, String plan, double x, int count, int label) {
    String line() {
      return String.join(",", city, plan, "" + x, count % 7 == 0 ? "" : "" + count, "" + label);
    }

    Map<String, Object> cells() {
      return Map.of("city", city, "plan", plan, "x", x, "count", count % 7 == 0 ? "" : count);
    }
  }

  private static List<Click> clicks() {
    Random random = new Random(1);
    List<Click> clicks = new ArrayList<>();
    for (int i = 0; i < 80; i++) {
      String city = List.of("oslo", "rome", "lima").get(random.nextInt(3));
      String plan = city.equals("lima") || random.nextBoolean() ? "pro" : "free";
      double x = random.nextGaussian();
      boolean lean = city.equals("rome") == plan.equals("pro");
      int label = x + (lean ? 1 : -1) + random.nextGaussian() > 0 ? 1 : 0;
      clicks.add(new Click(city, plan, x, (int) Math.exp(4 * random.nextDouble(-1, 2)) - 3, label));
    }
    return clicks;
  }

  private static Path write(String header, Function<Click, String> line) throws IOException {
    return Files.write(
        folder.resolve(UUID.randomUUID() + ".csv"),
        Stream.concat(Stream.of(header), clicks().stream().map(line)).toList());
  }

  private static Path train(Path data, String options) {
    Path run = folder.resolve(UUID.randomUUID().toString());
    CliRun.of(
            "train",
            data,
            "--out",
            run,
            List.of(("--gap 1e-13 --l2 1/n " + options).strip().split(" ")))
        .endsWith(0);
    return run;
  }

  private static Map<String, Double> coefficients(Path run) throws IOException {
    Model model = Model.load(run);
    Map<String, Double> byName = new HashMap<>();
    for (int j = 0; j < model.mapping().size(); j++) {
      byName.put(model.mapping().names().get(j), model.parameters()[j]);
    }
    return byName;
  }

  private static void assertSame(Map<String, Double> actual, Map<String, Double> expected) {
    assertThat(actual.keySet()).isEqualTo(expected.keySet());
    actual.forEach(
        (name, value) -> assertThat(value).as(name).isCloseTo(expected.get(name), within(1e-5)));
  }

  private static double log(int count) {
    return Math.signum(count) * Math.log(1 + Math.abs(count));
  }

  @Test
  void crossesAndLogarithmsEqualColumnsMadeByHand() throws IOException {
    double mean =
        clicks().stream()
            .filter(c -> c.count() % 7 != 0)
            .mapToDouble(c -> log(c.count()))
            .average()
            .orElseThrow();
    List<String> pairs =
        clicks().stream().map(c -> "city=" + c.city() + ":plan=" + c.plan()).distinct().toList();
    Path byHand =
        write(
            "city,plan,x,log(count),x:log(count),plan=free:x,plan=pro:x,label,"
                + String.join(",", pairs),
            c -> {
              double log = c.count() % 7 == 0 ? mean : log(c.count());
              boolean pro = c.plan().equals("pro");
              String own = "city=" + c.city() + ":plan=" + c.plan();
              return Stream.concat(
                      Stream.<Object>of(
                          c.city(),
                          c.plan(),
                          c.x(),
                          log,
                          c.x() * log,
                          pro ? 0 : c.x(),
                          pro ? c.x() : 0,
                          c.label()),
                      pairs.stream().map(pair -> pair.equals(own) ? 1 : 0))
                  .map(Object::toString)
                  .collect(Collectors.joining(","));
            });
    assertThat(pairs).hasSize(5);
    assertSame(
        coefficients(train(write(HEADER, Click::line), DERIVED)), coefficients(train(byHand, "")));
  }

  @Test
  void binsEqualColumnsMadeByHandOnAnyPartitioning() throws IOException {
    double[] sorted = clicks().stream().mapToDouble(Click::x).sorted().toArray();
    double low = sorted[26];
    double high = sorted[53];
    Path byHand =
        write(
            "x<=%1$s,%1$s<x<=%2$s,x>%2$s,label".formatted(low, high),
            c -> (c.x() <= low ? "1,0,0" : c.x() <= high ? "0,1,0" : "0,0,1") + "," + c.label());
    Map<String, Double> expected = coefficients(train(byHand, ""));
    Path data = write(HEADER, Click::line);
    for (int partitions : new int[] {1, 5}) {
      assertSame(
          coefficients(train(data, "--features x --bins x:3 --partitions " + partitions)),
          expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"--exclude city", "--hash-bits 5"})
  void predictAndThePlainScorerAgreeWithTraining(String options) throws IOException {
    Path data = write(HEADER, Click::line);
    Path run = train(data, DERIVED + " --bins count:4 " + options);
    Path out = folder.resolve(UUID.randomUUID() + ".csv");
    CliRun.of("predict", data, "--model", run, "--out", out).endsWith(0);
    Scorer scorer = Model.load(run).scorer();
    List<Click> clicks = clicks();
    List<String> lines = Files.readAllLines(out);
    double loss = 0;
    for (int i = 0; i < clicks.size(); i++) {
      double[] probabilities = scorer.score(clicks.get(i).cells()).probabilities();
      assertThat(Double.parseDouble(lines.get(i + 1).split(",")[2]))
          .isCloseTo(probabilities[1], within(1e-14));
      loss -= Math.log(probabilities[clicks.get(i).label()]) / clicks.size();
    }
    var summary = new ObjectMapper().readTree(run.resolve("summary.json").toFile());
    assertThat(loss).isCloseTo(summary.path("loss").asDouble(), within(1e-12));
  }

  @Test
  void hashedCrossesWithoutCollisionsGiveTheSameCoefficients() throws IOException {
    Path data = write(HEADER, Click::line);
    double[] listed =
        coefficients(train(data, DERIVED)).values().stream().mapToDouble(v -> v).sorted().toArray();
    Path run = train(data, DERIVED + " --hash-bits 12");
    Model hashed = Model.load(run);
    var row =
        new RowEncoder(hashed.mapping())
            .encode(Map.of("city", "rome", "plan", "free", "x", 0, "count", 0));
    String page =
        Files.readString(run.resolve("report.html"))
            .replace("&#61;", "=")
            .replaceAll("<[^>]*>|&[#\\w]+;|[\\s']", "");
    List<String> buckets = new ArrayList<>();
    row.forEach(0, (feature, value) -> buckets.add(hashed.mapping().names().get(feature)));
    assertThat(buckets).hasSize(3).anyMatch(name -> page.contains(name + "city=rome:plan=free"));
    assertThat(
            Arrays.stream(hashed.parameters(), 0, hashed.mapping().size())
                .filter(v -> v != 0)
                .sorted()
                .toArray())
        .containsExactly(listed, within(1e-5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--cross city | --cross takes two columns",
        "--cross city:plna | no column 'plna', which --cross needs",
        "--cross city:label | --cross cannot take column 'label', which is the label",
        "--log city | line 2: column 'city' takes numbers",
        "--log x --exclude x | --log cannot take column 'x', which is not among the features",
        "--bins x,count | --bins needs the number of ranges after its columns, as in x,count:10",
        "--bins x:1 | --bins takes from 2 to 1000 ranges"
      })
  void mistakesAreNamed(String options, String message) throws IOException {
    Path run = folder.resolve(UUID.randomUUID().toString());
    assertThat(
            CliRun.of(
                    "train", write(HEADER, Click::line), "--out", run, List.of(options.split(" ")))
                .endsWith(2)
                .err())
        .contains(message);
  }

  @Test
  @Tag("slow")
  void aCrossPastTheLimitLosesItsRarestPairs() {
    String data = folder.resolve("lists").toString();
    TestSpark.session()
        .sql(
            "select id as label, transform(sequence(1, 1001), i -> concat('t', i)) as tags from range(2)")
        .write()
        .parquet(data);
    assertThat(
            CliRun.of("train", data, "--out", folder.resolve("kept"), "--cross", "tags:tags")
                .endsWith(0)
                .err())
        .contains("The rarest values of 'tags:tags'", "1000000");
  }
}
