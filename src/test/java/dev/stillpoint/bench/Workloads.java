package dev.stillpoint.bench;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/**
 * Finds the file that a workload's name stands for, and generates synthetic ones. Their labels
 * follow a logistic model with fixed, uniform weights.
 *
 * <ul>
 *   <li>{@code clicks:ROWS[:FEATURES]}: 39 one-hot fields whose values have Zipf-like frequencies.
 *   <li>{@code dense:ROWS}: 256 Gaussian features, each correlated 0.7 with the one before.
 * </ul>
 */
final class Workloads {
  static final Path FOLDER = Path.of("target", "benchmark");

  private static final int FIELDS = 39;
  private static final int CLICK_FEATURES = 1 << 20;
  private static final int DENSE_FEATURES = 256;
  private static final double CORRELATION = 0.7;

  private final SplittableRandom random = new SplittableRandom(1);
  private final StringBuilder entries = new StringBuilder();
  private final double[] weights;

  private Workloads(int features) {
    weights = new SplittableRandom(0).doubles(features, -1, 1).toArray();
  }

  /** The path of a LIBSVM file: the name itself, unless it describes synthetic data. */
  static String path(String name) {
    if (!name.matches("clicks:\\d+(:\\d+)?|dense:\\d+")) {
      return name;
    }
    Path file = FOLDER.resolve(name.replace(':', '-') + ".libsvm").toAbsolutePath();
    try {
      if (!Files.exists(file)) {
        generate(name.split(":"), file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toString();
  }

  /** A name for tables and pictures. */
  static String label(String name) {
    return Path.of(name.replace(':', '-'))
        .getFileName()
        .toString()
        .replaceAll("\\.(gz|libsvm)$", "");
  }

  private static void generate(String[] parts, Path file) throws IOException {
    boolean dense = parts[0].equals("dense");
    int clickFeatures = parts.length > 2 ? Integer.parseInt(parts[2]) : CLICK_FEATURES;
    Workloads source = new Workloads(dense ? DENSE_FEATURES : clickFeatures);
    Path unfinished = Files.createDirectories(FOLDER).resolve("unfinished");
    try (BufferedWriter out = Files.newBufferedWriter(unfinished)) {
      for (long row = 0; row < Long.parseLong(parts[1]); row++) {
        out.write(source.line(dense));
      }
    }
    Files.move(unfinished, file);
  }

  private String line(boolean dense) {
    entries.setLength(0);
    double logOdds = dense ? drawGaussians() : drawFields();
    int label = random.nextDouble() < 1 / (1 + Math.exp(-logOdds)) ? 1 : 0;
    return label + entries.toString() + "\n";
  }

  private double drawFields() {
    int values = weights.length / FIELDS;
    double logOdds = -1;
    for (int first = 0; first < FIELDS * values; first += values) {
      // A uniform logarithm makes a value's frequency fall as one over its rank.
      int index = first + (int) Math.pow(values + 1, random.nextDouble());
      entries.append(' ').append(index).append(":1");
      logOdds += 0.5 * weights[index - 1];
    }
    return logOdds;
  }

  private double drawGaussians() {
    double fresh = Math.sqrt(1 - CORRELATION * CORRELATION);
    double value = random.nextGaussian();
    double logOdds = 0;
    for (int index = 1; index <= weights.length; index++) {
      value = CORRELATION * value + fresh * random.nextGaussian();
      entries.append(' ').append(index).append(':').append(Math.round(100 * value) / 100.0);
      logOdds += 0.2 * weights[index - 1] * value;
    }
    return logOdds;
  }
}
