package dev.stillpoint.solver.path;

import dev.stillpoint.linalg.Rows;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Sweep;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A shard's blocks with only some features, numbered by their place among those. */
final class SelectedRows {
  private final Map<Integer, SoftReference<Rows>> byFirstRow = new HashMap<>();
  private int[] selected = new int[0];

  /** By column of the shard, its place or -1; null to leave the blocks as they are. */
  private int @Nullable [] places;

  private @Nullable Rows current;

  /** The session's, for ascending features; none stands for the shard's own columns. */
  static SelectedRows of(LocalData data, int[] selected) {
    SelectedRows kept = data.kept(SelectedRows.class, local -> new SelectedRows());
    if (selected.length == 0) {
      return new SelectedRows();
    } else if (!Arrays.equals(kept.selected, selected)) {
      int[] features = data.shard.features();
      int[] places = new int[data.shard.width()];
      Arrays.setAll(
          places,
          j -> Math.max(-1, Arrays.binarySearch(selected, features == null ? j : features[j])));
      kept.selected = selected;
      kept.places = features == null && selected.length == places.length ? null : places;
      kept.byFirstRow.clear();
    }
    return kept;
  }

  /** The sweep's current block. Call it for every chunk. */
  Rows rows(Sweep sweep) {
    if (places == null) {
      return sweep.rows();
    }
    if (current == null || sweep.chunk.rows[0] == 0) {
      SoftReference<Rows> kept = byFirstRow.get(sweep.position());
      current = kept == null ? null : kept.get();
      if (current == null) {
        current = sweep.rows().select(places);
        byFirstRow.put(sweep.position(), new SoftReference<>(current));
      }
    }
    return current;
  }
}
