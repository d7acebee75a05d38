package dev.stillpoint.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** A small table of insurance policies, with the figures that make_expected.py found for it. */
final class Policies {
  static final Path FILE = Path.of("src/test/resources/inference/policies.csv");

  /** A finished train. */
  record Trained(Path folder, CliRun run) {
    JsonNode summary() {
      return run.json();
    }

    /** The numbers of coefficients.csv by feature, with NaN for an empty cell. */
    Map<String, double[]> table() throws IOException {
      Map<String, double[]> rows = new LinkedHashMap<>();
      Files.readAllLines(folder.resolve("coefficients.csv")).stream()
          .skip(1)
          .map(line -> line.split(",", -1))
          .forEach(
              cells ->
                  rows.put(
                      cells[0],
                      Stream.of(cells)
                          .skip(1)
                          .mapToDouble(
                              cell -> cell.isEmpty() ? Double.NaN : Double.parseDouble(cell))
                          .toArray()));
      return rows;
    }
  }

  private Policies() {}

  static JsonNode expected(String name) throws IOException {
    return new ObjectMapper().readTree(FILE.resolveSibling("expected.json").toFile()).path(name);
  }

  static Trained train(Path scratch, Object data, int status, String options) {
    Path folder = scratch.resolve(UUID.randomUUID().toString());
    return new Trained(
        folder,
        CliRun.of("train", data, "--out", folder, "--json", List.of(options.split(" +")))
            .endsWith(status));
  }

  static Path write(Path scratch, String text) throws IOException {
    return Files.writeString(scratch.resolve(UUID.randomUUID() + ".csv"), text);
  }
}
