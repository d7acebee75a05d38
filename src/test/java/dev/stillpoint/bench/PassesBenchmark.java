package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stillpoint.cli.Main;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * The passes and the time to a proven optimum on tables of the shapes that users have. Where a case
 * names no penalty it is 1/n, in the features' own units.
 */
final class PassesBenchmark {
  /** A table, what to do with it, and the most passes that it should take. */
  private record Case(String name, String table, String command, int target) {}

  private static final String ADS = "train --label clicked";
  private static final String PLAIN = "train --label label";
  private static final String BALANCES = " --label label --exclude spend";
  private static final String SPEND = "train --label spend --exclude label --loss ";

  private static final List<Case> CASES =
      List.of(
          new Case("ads-200k", "ads:200000", ADS, 45),
          new Case("ads", "ads:500000", ADS, 45),
          new Case("ads-2m", "ads:2000000", ADS, 60),
          new Case("ads-2m-15", "ads:2000000", ADS + " --l2 7.5e-6", 25),
          new Case("balances", "balances", "train" + BALANCES, 30),
          new Case("squared", "balances", SPEND + "squared", 30),
          new Case("gamma", "balances", SPEND + "gamma", 30),
          new Case("lasso", "balances", "train --l1 1e-4" + BALANCES, 80),
          new Case("hinge", "balances", "train --loss hinge" + BALANCES, 200),
          new Case("tune", "balances", "tune" + BALANCES, 300),
          new Case("shop", "shop", PLAIN, 30),
          new Case("hier", "hier", PLAIN, 35),
          new Case("hier-lasso", "hier", PLAIN + " --l1 1e-5", 80),
          new Case("embed", "embed:20000:768", PLAIN, 25),
          new Case("embed-wide", "embed:10000:2100", PLAIN, 60),
          new Case(
              "claims",
              "claims",
              "train --label cost --exclude count --exposure years --loss tweedie:1.5",
              30));

  private PassesBenchmark() {}

  /**
   * Runs the named cases, or all, so many times each.
   *
   * @param options more for the command
   */
  static void run(Setting setting, List<String> names, int runs, List<String> options)
      throws IOException {
    try (SparkSession spark = setting.spark()) {
      print(
          "%-12s %7s %7s %7s %7s %9s  on Spark %s",
          "case", "passes", "target", "first s", "best s", "after met", spark.version());
      for (Case each :
          names.isEmpty() ? CASES : names.stream().map(PassesBenchmark::named).toList()) {
        run(each, runs, options);
      }
    }
  }

  /** A case of the list, or else a shape or a file of one's own, which has no target. */
  private static Case named(String name) {
    Case other =
        new Case(
            name.replaceAll(".*/", ""), name, Files.exists(Path.of(name)) ? "train" : PLAIN, 0);
    return CASES.stream().filter(each -> each.name.equals(name)).findFirst().orElse(other);
  }

  private static void run(Case one, int runs, List<String> options) throws IOException {
    Path out = Workloads.FOLDER.resolve("run");
    List<String> words = new ArrayList<>(List.of(one.command.split(" ")));
    words.addAll(List.of(table(one.table).toString(), "--out", out.toString(), "--overwrite"));
    boolean penalised =
        Stream.concat(words.stream(), options.stream()).anyMatch(word -> word.matches("--l[12]"));
    words.addAll(
        words.get(0).equals("tune")
            ? List.of("--penalty-scale=none")
            : penalised ? List.of() : List.of("--l2=1/n"));
    words.addAll(options);
    double[] seconds = new double[runs];
    JsonNode summary = null;
    for (int run = 0; run < runs; run++) {
      summary = summary(words, out);
      seconds[run] = summary.get("seconds").get("train").asDouble();
    }
    double passes = summary.findValue("passes").asDouble();
    print(
        "%-12s %7.0f %7d %7.3f %7.3f %9s  %s",
        one.name,
        passes,
        one.target,
        seconds[0],
        Arrays.stream(seconds).min().orElseThrow(),
        words.get(0).equals("train")
            ? "%.0f%%".formatted(100 * (1 - met(out, words) / passes))
            : "",
        !summary.findValue("gapProven").asBoolean()
            ? "NOT PROVEN"
            : one.target > 0 && passes > one.target ? "MISSED" : "");
  }

  /**
   * The passes after which the run was truly within its gap, judged by its end, or under a loose
   * gap by a tighter run.
   */
  private static double met(Path out, List<String> words) throws IOException {
    List<String> trace = Files.readAllLines(out.resolve("trace.csv"));
    double usual = words.contains("hinge") ? 1e-3 : 1e-6;
    int given = words.indexOf("--gap");
    double gap = given < 0 ? usual : Double.parseDouble(words.get(given + 1));
    double optimum = objective(trace.get(trace.size() - 1));
    if (gap > 1e-6) {
      List<String> tighter = new ArrayList<>(given < 0 ? words : words.subList(0, given));
      tighter.addAll(List.of("--gap", Double.toString(gap / 20)));
      optimum = summary(tighter, out).findValue("objective").asDouble();
    }
    double good = optimum * (1 + gap);
    return trace.stream()
        .skip(1)
        .filter(line -> objective(line) <= good)
        .mapToDouble(line -> Double.parseDouble(line.split(",")[1]))
        .findFirst()
        .orElse(Double.NaN);
  }

  static JsonNode summary(List<String> words, Path out) throws IOException {
    ByteArrayOutputStream said = new ByteArrayOutputStream();
    PrintStream log = new PrintStream(said, true, StandardCharsets.UTF_8);
    if (Main.run(log, log, words.toArray(String[]::new)) != 0) {
      throw new IllegalStateException(said.toString(StandardCharsets.UTF_8));
    }
    return new ObjectMapper().readTree(out.resolve("summary.json").toFile());
  }

  private static double objective(String line) {
    return Double.parseDouble(line.split(",")[3]);
  }

  /** Makes the table the first time. */
  static Path table(String name) throws IOException {
    if (Files.exists(Path.of(name))) {
      return Path.of(name);
    }
    boolean ads = name.startsWith("ads:");
    Path file =
        Files.createDirectories(Workloads.FOLDER)
            .resolve(name.replace(':', '-') + (ads ? ".csv" : ".parquet"));
    if (Files.notExists(file) && ads) {
      AdsTable.main(new String[] {name.substring("ads:".length()), file.toString()});
    } else if (Files.notExists(file)) {
      ProcessBenchmark.seconds(
          List.of(
              "python/in-environment",
              "python",
              Path.of("python", "make_shapes.py").toAbsolutePath(),
              name,
              file.toAbsolutePath()));
    }
    return file;
  }
}
