package dev.stillpoint.rounds.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.math.linalg.DenseRows;
import dev.stillpoint.math.linalg.FieldRows;
import dev.stillpoint.math.linalg.Rows;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SparseRows;
import dev.stillpoint.math.objective.Chunk;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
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

  @Test
  void aTablesFieldsChangeNoBit() {
    int[] starts = {0, 1, 2, 40, 100_000, 100_001, 100_500, WIDTH};
    List<SparseRows> blocks =
        List.of(table(60_000, starts), table(5000, starts), table(700, starts));
    int[] found = FieldRows.starts(blocks, WIDTH);
    assertThat(found).hasSameSizeAs(starts).startsWith(0, 1, 2, 40).contains(100_000, 100_001);
    assertThat(FieldRows.starts(List.of((SparseRows) sparse(5000, true)), WIDTH)).isEmpty();
    Shard shard =
        new Shard(
            0,
            WIDTH,
            blocks.stream().map(rows -> new Block(rows, new double[rows.count()], null)).toList());
    List<TiledBlocks> panels = TiledBlocks.of(shard);
    panels.forEach(TiledBlocks::tile);
    assertThat(panels).hasSize(2).allMatch(panel -> panel.tiled() instanceof FieldRows);
    assertThat(Arrays.deepEquals(products(shard, panels), products(shard, List.of()))).isTrue();
    weights[0] = Double.POSITIVE_INFINITY;
    assertThat(Arrays.deepEquals(products(shard, panels), products(shard, List.of()))).isTrue();
  }

  /** Each field has gaps. The first and the third have values. */
  private SparseRows table(int rows, int[] starts) {
    int[] start = new int[rows + 1];
    IntStream.Builder columns = IntStream.builder();
    DoubleStream.Builder values = DoubleStream.builder();
    for (int row = 0; row < rows; row++) {
      start[row + 1] = start[row];
      for (int f = 0; f + 1 < starts.length; f++) {
        if (random.nextInt(8) > 0) {
          columns.add(row < 50 ? starts[f] : random.nextInt(starts[f], starts[f + 1]));
          values.add(f == 0 || f == 2 ? random.nextDouble() : 1);
          start[row + 1]++;
        }
      }
    }
    return SparseRows.packed(start, columns.build().toArray(), values.build().toArray());
  }

  /**
   * The margins, the sums of the rows and of their squares, each times its margin, and the norms of
   * every other row.
   */
  private double[][] products(Shard shard, List<TiledBlocks> panels) {
    double[][] found = {
      new double[shard.rows()], new double[WIDTH], new double[WIDTH], new double[shard.rows()]
    };
    Sweep sweep = new Sweep(shard, panels, 1, 1, shard.rows());
    Chunk chunk = sweep.chunk;
    while (sweep.next()) {
      sweep.margins(weights, 1, chunk.margins);
      System.arraycopy(chunk.margins, 0, found[0], sweep.position(), chunk.count);
      sweep.addRows(chunk.margins, 1, found[1]);
      sweep.addSquares(chunk.margins, 1, found[2]);
      int[] listed = IntStream.range(0, chunk.count / 2).map(i -> chunk.rows[2 * i + 1]).toArray();
      sweep.marginsOf(listed, listed.length, 0.5, weights, 1, true, chunk.margins);
      System.arraycopy(chunk.margins, 0, found[3], sweep.position(), listed.length);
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
