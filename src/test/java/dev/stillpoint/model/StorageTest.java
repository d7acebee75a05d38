package dev.stillpoint.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stillpoint.InputException;
import dev.stillpoint.math.objective.Activation;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StorageTest {
  private static final Path RELEASED = Path.of("src/test/resources/models/version-1");

  @TempDir Path folder;

  private static Model wide(long seed) {
    Architecture shape = Architecture.linear(Losses.parse("huber:0.1"), 150_000, 1, true);
    double[] parameters = new Random(seed).doubles(shape.size()).toArray();
    parameters[0] = -0.0;
    parameters[1] = Double.MIN_VALUE;
    return new Model(
        shape, parameters, FeatureMapping.indexed(1, 150_000), Labels.numeric(), Map.of());
  }

  private org.apache.hadoop.fs.Path hadoopPath() {
    return new org.apache.hadoop.fs.Path(folder.toString());
  }

  private void write(Model model) throws IOException {
    Storage.write(model, hadoopPath(), new Configuration());
  }

  private boolean holds(Model model) throws IOException {
    return Arrays.equals(Model.load(folder).parameters(), model.parameters());
  }

  @Test
  void parametersComeBackBitForBit() throws IOException {
    write(wide(1));
    assertThat(holds(wide(1))).isTrue();
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("model.json", "parameters.bin");
  }

  @Test
  void aSparseModelsFileGrowsWithItsNonZeros() throws IOException {
    Architecture shape = Architecture.linear(Losses.SQUARED, 1 << 21, 1, true);
    double[] parameters = new double[shape.size()];
    Random random = new Random(1);
    random.ints(50_000, 0, parameters.length).forEach(j -> parameters[j] = random.nextDouble());
    parameters[5] = -0.0;
    Model sparse =
        new Model(
            shape, parameters, FeatureMapping.indexed(1, 1 << 21), Labels.numeric(), Map.of());
    write(sparse);
    assertThat(holds(sparse)).isTrue();
    assertThat(Files.size(folder.resolve("parameters.bin"))).isLessThan(25 * 50_000);
    assertRefused("parameters.bin", bytes -> Arrays.copyOf(bytes, 1001), "cut short");
    assertRefused(
        "parameters.bin",
        bytes -> {
          bytes[3] ^= 64;
          return bytes;
        },
        "checksum");
  }

  @Test
  void aNetworkOverATableComesBackWhole() throws IOException {
    List<String> awkward = List.of("\"crc32c\" : \"0\"", "a\r\nb", "日本😀", "\uD800");
    FeatureMapping mapping =
        FeatureMapping.table(
            List.of(
                ColumnMapping.number("x", 0.1 + 0.2),
                ColumnMapping.categorical("c", awkward),
                ColumnMapping.hashed("h")),
            3);
    Architecture shape =
        new Architecture(Losses.SOFTMAX, mapping.size(), 4, List.of(3, 2), Activation.RELU, false);
    Labels labels = new Labels(Labels.Kind.MULTICLASS, "y", awkward);
    Model model = new Model(shape, new double[shape.size()], mapping, labels, Map.of("a", "b"));
    write(model);
    assertThat(Storage.read(hadoopPath(), new Configuration()))
        .usingRecursiveComparison()
        .isEqualTo(model);
  }

  @Test
  void aRunsFolderStandsForItsModel() throws IOException {
    Storage.write(
        wide(1), new org.apache.hadoop.fs.Path(hadoopPath(), "model"), new Configuration());
    assertThat(holds(wide(1))).isTrue();
    assertThatThrownBy(() -> Model.load(folder.resolve("absent")))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("absent holds no model");
  }

  @Test
  void damageIsNamed() throws IOException {
    write(wide(1));
    assertRefused("parameters.bin", bytes -> Arrays.copyOf(bytes, 800), "cut short");
    assertRefused("parameters.bin", bytes -> Arrays.copyOf(bytes, bytes.length + 1), "checksum");
    assertRefused(
        "parameters.bin",
        bytes -> {
          bytes[1_000_000] ^= 1;
          return bytes;
        },
        "checksum");
    assertRefused("model.json", bytes -> Arrays.copyOf(bytes, 100), "cut short");
    assertRefused("model.json", bytes -> new byte[0], "damaged");
    assertRefused("model.json", edit("\"firstIndex\" : 1", "\"firstIndex\" : 0"), "checksum");
    assertRefused("model.json", resealed("\"count\" : ", "\"count\" : -"), "damaged");
    assertRefused("model.json", resealed("\"size\" : ", "\"size\" : 1"), "damaged");
    assertRefused(
        "model.json", resealed("\"encoding\" : \"float64, little-endian\",", ""), "damaged");
    assertRefused("model.json", edit("\"version\" : 3", "\"version\" : 4"), "newer Stillpoint");
    Files.delete(folder.resolve("parameters.bin"));
    assertThatThrownBy(() -> Model.load(folder)).hasMessageContaining("the file is missing");
  }

  private static UnaryOperator<byte[]> edit(String from, String to) {
    return bytes -> new String(bytes, UTF_8).replace(from, to).getBytes(UTF_8);
  }

  /** An edit, and the checksum that goes with it. */
  private static UnaryOperator<byte[]> resealed(String from, String to) {
    return bytes -> {
      String own = "\"crc32c\" : \"\\w*\"";
      String text =
          new String(bytes, UTF_8).replace(from, to).replaceFirst(own, "\"crc32c\" : \"\"");
      CRC32C sum = new CRC32C();
      sum.update(text.getBytes(UTF_8));
      return text.replaceFirst(own, "\"crc32c\" : \"%08x\"".formatted(sum.getValue()))
          .getBytes(UTF_8);
    };
  }

  private void assertRefused(String name, UnaryOperator<byte[]> damage, String cause)
      throws IOException {
    Path file = folder.resolve(name);
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, damage.apply(whole.clone()));
    assertThatThrownBy(() -> Model.load(folder))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(file.toString(), cause);
    Files.write(file, whole);
  }

  @Test
  void windowsLineEndsAreNoDamage() throws IOException {
    write(wide(1));
    Path file = folder.resolve("model.json");
    Files.write(file, edit("\n", "\r\n").apply(Files.readAllBytes(file)));
    assertThat(holds(wide(1))).isTrue();
  }

  /** Stops for good after some changes, as a killed process does. */
  public static final class DyingFileSystem extends RawLocalFileSystem {
    private int changes;

    private void change() throws IOException {
      if (changes++ >= getConf().getInt("changes", 0)) {
        throw new IOException("killed");
      }
    }

    @Override
    public FSDataOutputStream create(
        org.apache.hadoop.fs.Path path,
        boolean overwrite,
        int buffer,
        short replication,
        long block,
        Progressable progress)
        throws IOException {
      change();
      FSDataOutputStream empty =
          super.create(path, overwrite, buffer, replication, block, progress);
      change();
      return empty;
    }

    @Override
    public boolean delete(org.apache.hadoop.fs.Path path, boolean recursive) throws IOException {
      change();
      return super.delete(path, recursive);
    }

    @Override
    public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to)
        throws IOException {
      change();
      Files.copy(pathToFile(from).toPath(), pathToFile(to).toPath());
      return delete(from, false);
    }
  }

  private boolean writeDyingAfter(int changes, Model model) {
    Configuration conf = new Configuration(false);
    conf.setClass("fs.file.impl", DyingFileSystem.class, RawLocalFileSystem.class);
    conf.setBoolean("fs.file.impl.disable.cache", true);
    conf.setInt("changes", changes);
    try {
      Storage.write(model, hadoopPath(), conf);
      return true;
    } catch (IOException killed) {
      return false;
    }
  }

  @Test
  void aWriteCutShortAnywhereLeavesAWholeModel() throws IOException {
    Model earlier = wide(1);
    Model later = wide(2);
    Files.writeString(folder.resolve("notes.txt"), "mine");
    int changes = 0;
    for (boolean finished = false; !finished; changes++) {
      write(earlier);
      finished = writeDyingAfter(changes, later);
      assertThat(holds(later) || (!finished && holds(earlier))).isTrue();
      assertThat(writeDyingAfter(3, wide(3))).isFalse();
      assertThat(holds(later) || holds(earlier)).isTrue();
    }
    assertThat(changes).isGreaterThan(6);
    write(earlier);
    assertThat(folder.toFile().list()).hasSize(3).contains("notes.txt");
  }

  @Test
  void theModelOfTheFirstReleaseStillScores() throws IOException {
    // Stored: 0.5 spend - 1 [plan=free] + 2 [plan=team] + 0.25 (bucket + 1) - 1; gaps are 3.
    Scorer scorer = Model.load(RELEASED).scorer();
    Prediction prediction = scorer.score(Map.of("spend", "NA", "plan", "team", "city", "Oslo"));
    assertThat(prediction.score()).isEqualTo(1.5 + 2 + 0.25 * 2 - 1);
    assertThat(prediction.label()).isEqualTo("yes");
    assertThat(prediction.probabilities()[1])
        .isCloseTo(1 / (1 + Math.exp(-prediction.score())), within(1e-15));
  }

  @Test
  void scoringNeedsOnlyJackson() throws Exception {
    URL[] jars =
        Stream.of(Model.class, ObjectMapper.class, JsonParser.class, JsonProperty.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader alone = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = alone.loadClass(Model.class.getName());
      Object model = type.getMethod("load", Path.class).invoke(null, RELEASED);
      Object scorer = type.getMethod("scorer").invoke(model);
      Map<String, Object> row = Map.of("spend", -9, "plan", "unseen", "city", "Oslo");
      Object prediction = scorer.getClass().getMethod("score", Map.class).invoke(scorer, row);
      assertThat(prediction.getClass().getMethod("label").invoke(prediction)).isEqualTo("no");
    }
  }
}
