package dev.stillpoint.engine;

import dev.stillpoint.parallel.Packet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Puts the messages of {@link ChunkWriter}s together again, in packets that it reuses. */
final class ChunkReader {
  private final List<Packet> packets = new ArrayList<>();
  private int packet;
  private int done;

  static List<Packet> all(byte[][] chunks) {
    ChunkReader reader = new ChunkReader();
    for (byte[] chunk : chunks) {
      reader.accept(chunk);
    }
    return reader.packets();
  }

  static long sender(byte[] chunk) {
    return ByteBuffer.wrap(chunk).getLong();
  }

  /** Gives a list of reusable packets a new length. */
  static void resize(List<Packet> packets, int size) {
    while (packets.size() > size) {
      packets.remove(packets.size() - 1);
    }
    while (packets.size() < size) {
      packets.add(new Packet());
    }
  }

  /** Takes the next chunk, and tells whether it completes a message. */
  boolean accept(byte[] chunk) {
    ByteBuffer in = ByteBuffer.wrap(chunk).position(Long.BYTES);
    resize(packets, in.getInt());
    for (; packet < packets.size(); packet++, done = 0) {
      done = packets.get(packet).readPart(in, done);
      if (done < packets.get(packet).byteSize()) {
        return false;
      }
    }
    packet = 0;
    return true;
  }

  /** The last complete message, valid until the next chunk. */
  List<Packet> packets() {
    return packets;
  }
}
