package dev.stillpoint.data.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.Setting;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.run.options.TrainOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowSampleTest {
  @TempDir Path folder;

  @Test
  void isTheSameOnAnyPartitioningAndKeepsARareClass() throws IOException {
    List<Integer> drawn = sample(1);
    assertThat(drawn.stream().filter(i -> i % 100 == 0)).hasSize(50);
    assertThat(drawn).hasSizeBetween(950, 1130).isSorted().isEqualTo(sample(7));
  }

  @Test
  void aShardIsOnlyAsWideAsItsOwnFeatures() throws IOException {
    try (PackedDataset data = load(8, i -> i % 2 + " " + 99 * i + ":" + i);
        RowSample sample = RowSample.of(data, 0.2, 1)) {
      for (Shard shard : Rdds.collect(sample.shards().rdd())) {
        assertThat(shard.width()).isPositive().isEqualTo(shard.rows());
        int[] features = IntStream.of(shard.features()).map(j -> sample.features()[j]).toArray();
        for (Block block : shard.blocks()) {
          for (int row = 0; row < block.rows().count(); row++) {
            block
                .rows()
                .forEach(row, (j, value) -> assertThat(features[j] + 1.0).isEqualTo(99 * value));
          }
        }
      }
    }
  }

  private PackedDataset load(int partitions, IntFunction<String> line) throws IOException {
    Path file = folder.resolve(partitions + ".libsvm");
    Files.write(file, IntStream.rangeClosed(1, 5000).mapToObj(line).toList());
    TrainOptions options = TrainOptions.DEFAULTS.with(Setting.PARTITIONS, partitions);
    return new DataLoader(TestSpark.context(), options.reading())
        .load(file.toString(), options.objective().loss());
  }

  /** The values of the drawn rows. */
  private List<Integer> sample(int partitions) throws IOException {
    List<Integer> values = new ArrayList<>();
    try (PackedDataset data = load(partitions, i -> (i % 100 == 0 ? 1 : 0) + " 1:" + i);
        RowSample sample = RowSample.of(data, 0.2, 1)) {
      // One task reads all shards, as a resident one may.
      for (Shard shard : Rdds.collect(sample.shards().rdd().coalesce(1))) {
        assertThat(shard.firstRow()).isEqualTo(values.size());
        for (Block block : shard.blocks()) {
          for (int row = 0; row < block.rows().count(); row++) {
            block.rows().forEach(row, (column, value) -> values.add((int) value));
          }
        }
      }
    }
    return values;
  }
}
