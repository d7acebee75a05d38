package dev.stillpoint.rounds.worker;

import dev.stillpoint.math.objective.Architecture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Something to find out from all shards. A question is a record, and so is its answer; {@link
 * dev.stillpoint.rounds.Codec} carries both by their components, and merges the shards' answers in
 * shard order.
 */
public interface Question<A extends Record> {
  /** The answer of no rows at all, with arrays of full size, into which the driver merges. */
  A zero(Architecture shape, int shards);

  /** Begins one shard's answer. Here the question's arrays cover the shard's columns. */
  Work<A> begin(LocalData data);

  /**
   * Whether the answer is of the features as the workers hold them, and so the same in a scaled
   * view.
   */
  default boolean ignoresScaling() {
    return false;
  }

  /** Whether the work is to be shown every row. */
  default boolean isPass() {
    return true;
  }

  /** For a pass, the share of the rows whose features it reads, by which it is counted. */
  default double share(Architecture shape) {
    return 1;
  }

  /** Whether it reads what the session's last anchor left on the workers. */
  default boolean needsAnchor() {
    return false;
  }

  /** If it leaves an anchor on the workers: the cheapest question that leaves the same one. */
  default @Nullable Question<?> replay() {
    return null;
  }

  /** For one with a replay: false if this shard does without the anchor until that is needed. */
  default boolean leavesAnchor(LocalData data) {
    return true;
  }

  /** An answer in the making. */
  interface Work<A> {
    /** Takes in the sweep's current chunk. */
    default void add(Sweep sweep) {}

    A end();

    static <A> Work<A> of(Consumer<Sweep> add, Supplier<A> end) {
      return new Work<>() {
        @Override
        public void add(Sweep sweep) {
          add.accept(sweep);
        }

        @Override
        public A end() {
          return end.get();
        }
      };
    }
  }
}
