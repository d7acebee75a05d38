package dev.stillpoint.data.table;

import static dev.stillpoint.data.dataset.Loading.load;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.Loading;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.ReadOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables with more values than get features. */
@Tag("slow")
class ManyValuesTest {
  private static final int LIMIT = InputLimits.CATEGORIES;

  @TempDir Path folder;

  private String write(String header, int rows, IntFunction<String> cells) throws IOException {
    StringBuilder table = new StringBuilder(header + ",label\n");
    IntStream.range(0, rows).forEach(i -> table.append(cells.apply(i) + "," + i % 2 + "\n"));
    return Loading.write(folder.resolve("rows.csv"), table);
  }

  /** The features, which must be the same in one partition and in five. */
  private static Set<String> features(String path, ReadOptions options, String note) {
    try (PackedDataset one = load(path, options.partitions(1));
        PackedDataset five = load(path, options.partitions(5))) {
      assertThat(one.mapping().equals(five.mapping())).isTrue();
      assertThat(one.notes()).isEqualTo(five.notes()).anyMatch(said -> said.contains(note));
      return Set.copyOf(one.mapping().names());
    }
  }

  /** One partition has room to collect them all, and twenty need the shuffle. */
  @Test
  void theChoiceIsTheSameWhetherOrNotValuesWereDropped() throws IOException {
    String path = write("user", LIMIT + 300_000, i -> "u" + (i < 200_000 ? i / 2 : i));
    try (PackedDataset one = load(path, ReadOptions.DEFAULTS.partitions(1));
        PackedDataset twenty = load(path, ReadOptions.DEFAULTS.partitions(20))) {
      assertThat(one.mapping().equals(twenty.mapping())).isTrue();
      List<String> kept = one.mapping().columns().get(0).categories();
      assertThat(kept.size()).isEqualTo(LIMIT);
      assertThat(IntStream.range(0, 100_000)).allMatch(u -> kept.contains("u" + u));
    }
  }

  /** No task meets a user again before it has met a million others. */
  @Test
  void theValuesOfMostWeightGetTheFeatures() throws IOException {
    int users = LIMIT + 100_000;
    String path =
        write(
            "event,user,site,w",
            users + 50_000,
            i -> "e" + i + ",u" + i % users + ",s" + i % 3 + (i / 1000 == 70 ? ",0.3" : ",0.7"));
    Set<String> names =
        features(
            path, ReadOptions.DEFAULTS.with(Setting.WEIGHT, "w"), "rarest values of 'user' get");
    assertThat(names.size()).isEqualTo(LIMIT);
    assertThat(names.containsAll(List.of("site=s0", "site=s1", "site=s2"))).isTrue();
    assertThat(IntStream.range(0, 50_000)).allMatch(u -> names.contains("user=u" + u));
    assertThat(IntStream.range(70_000, 71_000)).noneMatch(u -> names.contains("user=u" + u));
    assertThat(names.stream().filter(name -> name.startsWith("event")).count()).isZero();
  }

  /** Each long value counts a hundred times. The ids crowd out a column that fits by itself. */
  @Test
  void aColumnThatFitsBesideIdsKeepsEveryValue() throws IOException {
    String path =
        write(
            "event,page",
            9000,
            i -> "e".repeat(6000) + (i == 1 ? 0 : i) + "," + "p".repeat(9900) + i % 8000);
    assertThat(features(path, ReadOptions.DEFAULTS, "row id: 'event'").size()).isEqualTo(8000);
  }

  @Test
  void aCrossKeepsItsCommonestPairs() throws IOException {
    int pairs = 1050 * 1000;
    IntFunction<String> pair = i -> "a=a" + i % pairs / 1000 + ":b=b" + i % 1000;
    String path = write("a,b", pairs + 5000, i -> "a" + i % pairs / 1000 + ",b" + i % 1000);
    Set<String> names =
        features(path, ReadOptions.DEFAULTS.with(Setting.CROSS, "a:b"), "rarest values of 'a:b'");
    assertThat(names.size()).isEqualTo(1050 + 1000 + LIMIT);
    assertThat(IntStream.range(0, 5000).mapToObj(pair)).allMatch(names::contains);
  }
}
