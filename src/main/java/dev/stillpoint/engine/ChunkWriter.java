package dev.stillpoint.engine;

import dev.stillpoint.parallel.Packet;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Cuts a message, which is a list of packets, into byte arrays of bounded size as they are asked
 * for, so that it is copied only once. Each chunk starts with the sender and the packet count.
 */
final class ChunkWriter {
  /** Small enough for the CPU's cache, and for G1 to treat as an ordinary object. */
  static final int CHUNK_BYTES = 480 << 10;

  private static final int PREFIX_BYTES = Long.BYTES + Integer.BYTES;

  private final long sender;
  private final List<Packet> packets;
  private long bytesLeft;
  private int packet;
  private int done;

  ChunkWriter(long sender, List<Packet> packets) {
    this.sender = sender;
    this.packets = packets;
    for (Packet each : packets) {
      bytesLeft += each.byteSize();
    }
  }

  /** All the chunks of a message that needs no sender. */
  static byte[][] all(List<Packet> packets) {
    ChunkWriter writer = new ChunkWriter(0, packets);
    List<byte[]> chunks = new ArrayList<>();
    do {
      chunks.add(writer.next());
    } while (writer.hasNext());
    return chunks.toArray(byte[][]::new);
  }

  /** The single chunk of a message with no packets. */
  static byte[] empty(long sender) {
    return new ChunkWriter(sender, List.of()).next();
  }

  boolean hasNext() {
    return bytesLeft > 0;
  }

  byte[] next() {
    byte[] chunk = new byte[PREFIX_BYTES + (int) Math.min(bytesLeft, CHUNK_BYTES)];
    ByteBuffer out = ByteBuffer.wrap(chunk).putLong(sender).putInt(packets.size());
    for (; packet < packets.size(); packet++, done = 0) {
      done = packets.get(packet).writePart(out, done);
      if (done < packets.get(packet).byteSize()) {
        break;
      }
    }
    bytesLeft -= out.position() - PREFIX_BYTES;
    return chunk;
  }
}
