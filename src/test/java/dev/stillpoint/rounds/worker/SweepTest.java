package dev.stillpoint.rounds.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.objective.Chunk;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SweepTest {
  private static final int WIDTH = 150_001;

  private final SplittableRandom random = new SplittableRandom(1);
  private final double[] weights = random.doubles(WIDTH, -1, 1).toArray();

  @Test
  void tilesChangeNoBit() {
    List<Block> blocks =
        Stream.of(
                sparse(40_000, true),
                sparse(25_536, true),
                sparse(70, true),
                sparse(0, true),
                sparse(101, false),
                new DenseRows(3, 2, random.doubles(6).toArray()),
                sparse(9, false))
            .map(rows -> new Block(rows, new double[rows.count()], null))
            .toList();
    Shard shard = new Shard(0, WIDTH, blocks);

    List<TiledBlocks> panels = TiledBlocks.of(shard);
    panels.forEach(TiledBlocks::tile);
    assertThat(panels).extracting(TiledBlocks::rows).containsExactly(65_536, 171, 9);
    assertThat(panels).allMatch(panel -> panel.tiled() != null);
    assertThat(Arrays.deepEquals(products(shard, panels), products(shard, List.of()))).isTrue();
  }

  /** The margins, and the sums of the rows and of their squares, each times its margin. */
  private double[][] products(Shard shard, List<TiledBlocks> panels) {
    double[][] found = {new double[shard.rows()], new double[WIDTH], new double[WIDTH]};
    Sweep sweep = new Sweep(shard, panels, 1, 1, shard.rows());
    Chunk chunk = sweep.chunk;
    while (sweep.next()) {
      sweep.margins(weights, 1, chunk.margins);
      System.arraycopy(chunk.margins, 0, found[0], sweep.position(), chunk.count);
      sweep.addRows(chunk.margins, 1, found[1]);
      sweep.addSquares(chunk.margins, 1, found[2]);
    }
    return found;
  }

  private Rows sparse(int rows, boolean allOnes) {
    int[] start = new int[rows + 1];
    IntStream.Builder columns = IntStream.builder();
    for (int row = 0; row < rows; row++) {
      int[] own = random.ints(random.nextInt(9), 0, WIDTH).distinct().sorted().toArray();
      Arrays.stream(own).forEach(columns);
      start[row + 1] = start[row] + own.length;
    }
    int[] all = columns.build().toArray();
    double[] values =
        Arrays.stream(all)
            .mapToDouble(j -> allOnes || j > WIDTH / 3 ? 1 : random.nextDouble())
            .toArray();
    return SparseRows.packed(start, all, values);
  }
}
