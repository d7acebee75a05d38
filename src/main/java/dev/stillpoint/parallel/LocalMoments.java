package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Rows;
import dev.stillpoint.linalg.SparseRows;
import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.objective.Chunk;

/** One shard's part of an anchor's stiffness-weighted column moments. */
final class LocalMoments {
  private final LocalData data;
  private final double[] stiffness;
  private final double[] first;
  private final double[] second;
  private final int[] counts;

  /** The sums over blocks of ones, which belong to both moments. */
  private double[] ofOnes = new double[0];

  LocalMoments(LocalData data, boolean count) {
    this.data = data;
    stiffness = new double[data.k];
    first = new double[data.firstSize];
    second = new double[data.firstSize];
    counts = new int[count ? data.shard.width() : 0];
  }

  /** Adds the current chunk, given its margins' stiffness, which is overwritten. */
  void add(double[] chunkStiffness) {
    Chunk chunk = data.chunk;
    Rows rows = data.cursor.rows();
    int k = data.k;
    data.applyFactors(chunkStiffness);
    for (int i = 0; i < chunk.count; i++) {
      Vectors.axpy(1, chunkStiffness, i * k, stiffness, 0, k);
    }
    if (rows instanceof SparseRows sparse && sparse.allOnes()) {
      if (ofOnes.length == 0) {
        ofOnes = new double[data.firstSize];
      }
      rows.addRows(chunk.rows, chunk.count, chunkStiffness, k, ofOnes);
    } else {
      rows.addRows(chunk.rows, chunk.count, chunkStiffness, k, first);
      rows.addSquares(chunk.rows, chunk.count, chunkStiffness, k, second);
    }
    if (counts.length > 0) {
      rows.countColumns(chunk.rows, chunk.count, counts);
    }
  }

  void write(Packet out) {
    Vectors.axpy(1, ofOnes, first);
    Vectors.axpy(1, ofOnes, second);
    out.putDoubles(stiffness, 0, stiffness.length);
    out.putDoubles(first, 0, first.length).putDoubles(second, 0, second.length);
    out.putInts(counts, 0, counts.length);
  }
}
