package dev.stillpoint.data;

import java.io.Serializable;

/**
 * Where a row starts. Positions ascend with the row number.
 *
 * @param file the file's place in name order, or a DataFrame's partition
 * @param offset in text, the byte after decompression; otherwise the row within the file
 */
record Position(int file, long offset) implements Comparable<Position>, Serializable {
  @Override
  public int compareTo(Position other) {
    return file == other.file
        ? Long.compare(offset, other.offset)
        : Integer.compare(file, other.file);
  }
}
