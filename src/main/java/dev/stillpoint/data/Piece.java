package dev.stillpoint.data;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;

/**
 * The lines of a text file that start in a range of bytes.
 *
 * @param file the file's place in name order
 * @param start 0 for a compressed file
 * @param end exclusive; {@link #END} for all that follows
 */
@DefaultSerializer(JavaSerializer.class)
record Piece(int file, String path, long start, long end) implements Serializable {
  static final long END = Long.MAX_VALUE;

  Piece between(long from, long to) {
    return new Piece(file, path, from, to);
  }
}
