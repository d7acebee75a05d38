package dev.stillpoint.data.rows;

import dev.stillpoint.data.input.Phrases;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.function.Supplier;

/** Counts the values in some rows that could not be taken as they stood. */
public final class Irregularities implements Serializable {
  private static final long serialVersionUID = 1L;

  /** What was ignored or filled in. Its warning takes the count and then the first example. */
  public enum Kind {
    UNKNOWN_VALUE("value", "ignored %s of unknown features."),
    UNSEEN_CATEGORY("cell", "scored %s of unseen categories as zero, such as %s."),
    UNSEEN_PAIR("unseen pair", "scored %s in crosses as zero."),
    FILLED_GAP("missing value", "filled %s with the training mean. The first is in column %s."),
    UNSEEN_GAP(
        "missing value",
        "scored %s in binned columns as unseen, at the mean of their ranges. Column %s had none in training.");

    private final String noun;
    private final String warning;

    Kind(String noun, String warning) {
      this.noun = noun;
      this.warning = warning;
    }
  }

  private record Count(long times, String first) implements Serializable {}

  private final CodingMismatches mismatches = new CodingMismatches();
  private final EnumMap<Kind, Count> counts = new EnumMap<>(Kind.class);
  private long rates;
  private boolean otherNotation;

  /** Asks for the example only if these are the first of their kind. */
  public void count(Kind kind, long times, Supplier<String> example) {
    if (times > 0) {
      Count before = counts.get(kind);
      counts.put(
          kind,
          before == null
              ? new Count(times, example.get())
              : new Count(before.times + times, before.first));
    }
  }

  public void countUnseenPair() {
    count(Kind.UNSEEN_PAIR, 1, () -> "");
  }

  void countRate() {
    rates++;
  }

  /** A cell was refused that may be read once its column's notation is known. */
  public void noteOtherNotation() {
    otherNotation = true;
  }

  /** Adds those of later rows. */
  public void merge(Irregularities later) {
    mismatches.merge(later.mismatches);
    later.counts.forEach((kind, count) -> count(kind, count.times, count::first));
    rates += later.rates;
    otherNotation |= later.otherNotation;
  }

  public CodingMismatches mismatches() {
    return mismatches;
  }

  public long timesOf(Kind kind) {
    Count count = counts.get(kind);
    return count == null ? 0 : count.times;
  }

  public long unseenCategories() {
    return timesOf(Kind.UNSEEN_CATEGORY);
  }

  /** The rows whose label lies between 0 and 1. */
  public long rates() {
    return rates;
  }

  public boolean hasOtherNotation() {
    return otherNotation;
  }

  /** One for each kind of value that was ignored or filled in. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    counts.forEach(
        (kind, n) ->
            warnings.add(kind.warning.formatted(Phrases.count(n.times, kind.noun), n.first)));
    return warnings;
  }
}
