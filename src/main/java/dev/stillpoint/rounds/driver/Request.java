package dev.stillpoint.rounds.driver;

import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;

/** The driver's end of a question, or of a {@link dev.stillpoint.rounds.worker.Service}. */
public interface Request {
  /** The class that reads it on a worker. */
  Class<?> type();

  /** Names the arrays that the round is to fill, in the order in which a worker answers. */
  void expect(SharedArrays sharedArrays);

  void write(int shard, SharedArrays sharedArrays, Packet out);

  /** Is called in shard order, so that timing and placement cannot change a sum. */
  void read(int shard, Packet.Reader in);

  /** Whether all shards are sent the same. */
  default boolean isShared() {
    return true;
  }

  default boolean isPass() {
    return false;
  }

  /** See {@link dev.stillpoint.rounds.worker.Question#share}. */
  default double share() {
    return 1;
  }

  default boolean needsAnchor() {
    return false;
  }

  default boolean setsAnchor() {
    return false;
  }
}
