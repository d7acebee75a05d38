package dev.stillpoint.parallel.driver;

import dev.stillpoint.parallel.Packet;

/** The driver's end of a question, or of a {@link dev.stillpoint.parallel.worker.Service}. */
public interface Request {
  /** The class that reads it on a worker. */
  Class<?> type();

  void write(int shard, Packet out);

  /** Is called in shard order, so that timing and placement cannot change a sum. */
  void read(int shard, Packet.Reader in);

  /** About the doubles in a reply, for each of the shard's columns. */
  long doublesPerColumn();

  /** Whether shards with the same columns are sent the same. */
  default boolean isShared() {
    return true;
  }

  default boolean isPass() {
    return false;
  }

  default boolean needsAnchor() {
    return false;
  }

  default boolean setsAnchor() {
    return false;
  }
}
