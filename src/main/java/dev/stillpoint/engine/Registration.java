package dev.stillpoint.engine;

import dev.stillpoint.parallel.Packet;
import java.util.BitSet;

/**
 * The first message of a resident task to the driver.
 *
 * @param task Spark's number for this attempt, unique in the application
 * @param storageBytes what its executor may spend on cached data
 * @param cached the shards that its executor has, numbered through all data sets
 */
record Registration(long task, String executor, long storageBytes, BitSet cached) {
  Packet toPacket() {
    Packet packet = new Packet().putLong(task).putLong(storageBytes);
    WorkerStatus.putText(packet, executor);
    long[] words = cached.toLongArray();
    packet.putInt(words.length);
    for (long word : words) {
      packet.putLong(word);
    }
    return packet;
  }

  static Registration from(Packet packet) {
    Packet.Reader in = packet.reader();
    long task = in.getLong();
    long storageBytes = in.getLong();
    String executor = WorkerStatus.getText(in);
    long[] words = new long[in.getInt()];
    for (int i = 0; i < words.length; i++) {
      words[i] = in.getLong();
    }
    return new Registration(task, executor, storageBytes, BitSet.valueOf(words));
  }
}
