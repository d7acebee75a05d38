package dev.stillpoint.parallel;

/**
 * Answers the driver's requests about one shard, one at a time. What it remembers is only a cache:
 * it may be replaced by a new one before any request, and a request may be served twice.
 */
@FunctionalInterface
public interface Worker {
  /** Clears the reply and writes the answer into it. The request is not changed or kept. */
  void serve(Packet request, Packet reply);
}
