package dev.stillpoint.rounds;

import java.util.List;

/**
 * Answers the driver's requests about one shard, one at a time. What it remembers is only a cache:
 * it may be replaced by a new one before any request, and a request may be served twice.
 */
@FunctionalInterface
public interface Worker {
  /**
   * Clears the reply and writes the answer into it, and writes its {@link SumTerm}s into the empty
   * packet for them. Neither the request nor the shared arrays are changed or kept.
   */
  void serve(Packet request, List<double[]> shared, Packet reply, Packet terms);

  /** Says that it will serve many requests, so that preparing for them pays. */
  default void stay() {}
}
