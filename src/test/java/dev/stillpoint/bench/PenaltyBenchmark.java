package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * What learning the penalty gains on the table of ads, and what it costs beside a given penalty.
 */
final class PenaltyBenchmark {
  private PenaltyBenchmark() {}

  static void run(Setting setting, List<Integer> sizes) throws IOException {
    Path held = Files.createDirectories(Workloads.FOLDER).resolve("ads-held-out.csv");
    AdsTable.main(new String[] {"300000", held.toString(), "2"});
    try (SparkSession spark = setting.spark()) {
      print(
          "%10s %10s %10s %9s %9s %9s %7s  on Spark %s",
          "rows",
          "log loss",
          "at 15/n",
          "learning",
          "in all",
          "given s",
          "target",
          spark.version());
      for (int rows : sizes) {
        Path out = Workloads.FOLDER.resolve("run");
        Path table = PassesBenchmark.table("ads:" + rows);
        List<String> words =
            new ArrayList<>(
                List.of(
                    "train",
                    table.toString(),
                    "--label=clicked",
                    "--validation=" + held,
                    "--out=" + out,
                    "--overwrite"));
        JsonNode learnt = PassesBenchmark.summary(words, out);
        // The trace begins when learning has ended.
        double learning =
            Double.parseDouble(Files.readAllLines(out.resolve("trace.csv")).get(1).split(",")[2]);
        words.add("--l2=" + 15.0 / rows);
        JsonNode given = PassesBenchmark.summary(words, out);
        double fit = given.at("/seconds/train").asDouble();
        double most = rows >= 10_000_000 ? fit / 2 : rows >= 2_000_000 ? 2 * fit : Double.NaN;
        print(
            "%10d %10.5f %10.5f %9.1f %9.1f %9.1f %7.1f  %s",
            rows,
            learnt.get("validationLoss").asDouble(),
            given.get("validationLoss").asDouble(),
            learning,
            learnt.at("/seconds/train").asDouble(),
            fit,
            most,
            learning > most ? "MISSED" : "");
      }
    }
  }
}
