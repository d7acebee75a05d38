package dev.stillpoint.data.text;

import dev.stillpoint.InputException;
import dev.stillpoint.data.files.ByteRange;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.RowPosition;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * The lines of a list of pieces, in place in a buffer. A line ends with LF, CRLF or CR, and the
 * buffer always holds one of these at {@link #to}, and seven more bytes, so that a parser needs no
 * other bound.
 */
public final class Lines implements Closeable {
  /** Opens a file, decompressed, at an offset. */
  @FunctionalInterface
  public interface Opener {
    InputStream open(String path, long offset) throws IOException;
  }

  private static final int READ_BYTES = 1 << 17;
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  private final Iterator<ByteRange> pieces;
  private final Opener opener;
  private ByteRange piece = new ByteRange(0, "", 0, 0);
  private InputStream in = InputStream.nullInputStream();
  private byte[] buffer = new byte[2 * READ_BYTES];
  private long bufferOffset;
  private long lineOffset;
  private long count;
  private boolean exhausted;
  private int filled;
  private int from;
  private int to;
  private int next;

  public Lines(List<ByteRange> pieces, Opener opener) {
    this.pieces = pieces.iterator();
    this.opener = opener;
  }

  public byte[] bytes() {
    return buffer;
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  public int file() {
    return piece.file();
  }

  public RowPosition position() {
    return new RowPosition(file(), lineOffset);
  }

  public long offset() {
    return lineOffset;
  }

  /** Where the line after this one starts. */
  public long nextOffset() {
    return bufferOffset + next;
  }

  /** How many lines of this piece it has moved to; from a file's start, the line's number. */
  public long count() {
    return count;
  }

  /** Whether the file stops in this line, with no line end. */
  public boolean isCutOff() {
    return to == filled;
  }

  /** Moves to the next line, if there is one. */
  public boolean advance() {
    try {
      while (nextOffset() >= piece.end() || !readLine(false)) {
        close();
        if (!pieces.hasNext()) {
          return false;
        }
        open(pieces.next());
      }
      if (lineOffset == 0) {
        skipByteOrderMark();
      }
      count++;
      return true;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Passes over the lines ahead, as far as they are at hand, that lack an ASCII character. It does
   * not count them.
   */
  public void skipLinesWithout(char wanted) {
    int end = Math.min(filled - 1, EightBytes.find(buffer, next, filled, wanted));
    while (end > next
        && buffer[end - 1] != '\n'
        && (buffer[end - 1] != '\r' || buffer[end] == '\n')) {
      end--;
    }
    next = Math.max(next, end);
  }

  void skipAll() {
    boolean more = true;
    while (more) {
      more = advance();
    }
  }

  private void open(ByteRange opened) throws IOException {
    piece = opened;
    count = 0;
    bufferOffset = Math.max(0, piece.start() - 1);
    lineOffset = bufferOffset;
    filled = 0;
    next = 0;
    buffer[0] = '\n';
    exhausted = false;
    in = opener.open(piece.path(), bufferOffset);
    if (piece.start() > 0) {
      // The line that holds the byte before the piece belongs to an earlier one.
      readLine(true);
    }
  }

  private boolean readLine(boolean discard) throws IOException {
    lineOffset = nextOffset();
    int end = lineEnd(next);
    // The last byte in the buffer may be the CR of a CRLF.
    while (end >= filled - 1 && !exhausted) {
      if (discard) {
        next = end;
        if (nextOffset() >= piece.end()) {
          return false;
        }
      }
      end = lineEnd(refill(end));
    }
    if (next == filled) {
      return false;
    }
    from = next;
    to = end;
    boolean pair = buffer[end] == '\r' && buffer[end + 1] == '\n';
    next = Math.min(filled, end + (pair ? 2 : 1));
    return true;
  }

  /** Finds the first CR or LF, eight bytes at a time. An LF stands guard after the data. */
  private int lineEnd(int start) {
    byte[] bytes = buffer;
    int at = start;
    while (true) {
      int plain = EightBytes.countAbove(EightBytes.at(bytes, at), '\r');
      if (plain == Long.BYTES) {
        at += Long.BYTES;
      } else if (bytes[at + plain] == '\n' || bytes[at + plain] == '\r') {
        return at + plain;
      } else {
        at += plain + 1;
      }
    }
  }

  /** Moves the open line to the front and reads more; returns the new place of the given byte. */
  private int refill(int scanned) throws IOException {
    if (scanned - next > InputLimits.LINE_BYTES) {
      throw new InputException(
          "the line is longer than %s MiB, the limit. Give each row its own line, or use Parquet."
              .formatted(InputLimits.LINE_BYTES >> 20));
    }
    int shift = next;
    if (shift > 0) {
      System.arraycopy(buffer, shift, buffer, 0, filled - shift);
      bufferOffset += shift;
      filled -= shift;
      next = 0;
    }
    if (filled + READ_BYTES + Long.BYTES > buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * filled + 2 * READ_BYTES);
    }
    int read = in.read(buffer, filled, READ_BYTES);
    exhausted = read < 0;
    filled += Math.max(0, read);
    buffer[filled] = '\n';
    return scanned - shift;
  }

  private void skipByteOrderMark() {
    int length = BYTE_ORDER_MARK.length;
    if (Arrays.equals(buffer, from, Math.min(to, from + length), BYTE_ORDER_MARK, 0, length)) {
      from += length;
    }
  }

  @Override
  public void close() {
    try {
      in.close();
      in = InputStream.nullInputStream();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
