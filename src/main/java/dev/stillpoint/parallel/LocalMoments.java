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
  private final double[] counts;

  /** The sums over blocks of ones, which belong to both moments. */
  private double[] ofOnes = new double[0];

  LocalMoments(LocalData data, boolean count) {
    this.data = data;
    stiffness = new double[data.k];
    first = new double[data.firstSize];
    second = new double[data.firstSize];
    counts = new double[count ? data.shard.width() : 0];
  }

  /** Adds the current chunk, given its margins' stiffness, which is overwritten. */
  void add(Sweep sweep, double[] chunkStiffness) {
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
      sweep.addRows(chunkStiffness, ofOnes);
    } else {
      sweep.addRows(chunkStiffness, first);
      sweep.addSquares(chunkStiffness, second);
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
    out.putDoubles(counts, 0, counts.length);
  }
}
