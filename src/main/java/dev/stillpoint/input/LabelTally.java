package dev.stillpoint.input;

import dev.stillpoint.InputException;
import dev.stillpoint.features.Cells;
import dev.stillpoint.model.Labels;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Numbers and counts the class labels that one task reads, chunk by chunk. */
public final class LabelTally {
  /** One spelling within the open chunk. */
  public static final class Entry {
    final int number;
    final long hash;
    final ExactSum weight = new ExactSum();
    private final RowPosition first;
    private long rows;

    private Entry(int number, long hash, RowPosition first) {
      this.number = number;
      this.hash = hash;
      this.first = first;
    }
  }

  private final Supplier<RowPosition> position;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Set<String> classes = new HashSet<>();

  LabelTally(Supplier<RowPosition> position) {
    this.position = position;
  }

  public static InputException missingLabel() {
    return new InputException("the label is missing. Fill it in, or delete the row.");
  }

  public Entry count(String label, Labels.Kind kind) {
    Entry entry = entries.get(label);
    if (entry == null) {
      if (Cells.isGap(label)) {
        throw missingLabel();
      }
      String key = kind.key(label);
      entry = new Entry(entries.size(), RowHash.text(key), position.get());
      entries.put(label, entry);
      // This only stops the task. The driver sees every task's labels, and words the error.
      if (classes.add(key) && ClassCounts.areTooMany(classes, kind)) {
        throw new InputException("there are too many classes.");
      }
    }
    entry.rows++;
    return entry;
  }

  /** The open chunk's spellings. The next chunk numbers its own. */
  List<ChunkInfo.Spelling> drain() {
    List<ChunkInfo.Spelling> spellings =
        entries.entrySet().stream()
            .map(
                e ->
                    new ChunkInfo.Spelling(
                        e.getKey(), e.getValue().first, e.getValue().rows, e.getValue().weight))
            .toList();
    entries.clear();
    return spellings;
  }
}
