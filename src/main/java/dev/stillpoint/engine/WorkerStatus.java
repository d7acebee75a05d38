package dev.stillpoint.engine;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import dev.stillpoint.parallel.Packet;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The packet that opens a task's answer. It is empty if all went well. Otherwise it carries what a
 * worker threw, which as a failed task would be retried in vain.
 */
final class WorkerStatus {
  private static final int BAD_INPUT = 0;
  private static final int OUT_OF_MEMORY = 1;
  private static final int OTHER = 2;

  private WorkerStatus() {}

  static void writeFailure(Packet status, Throwable thrown) {
    InputException input = ExceptionUtils.throwableOfType(thrown, InputException.class);
    if (input != null) {
      putText(status.clear().putInt(BAD_INPUT), String.valueOf(input.getMessage()));
    } else {
      status.clear().putInt(thrown instanceof OutOfMemoryError ? OUT_OF_MEMORY : OTHER);
      putText(status, thrown.toString());
    }
    putText(status, ExceptionUtils.getStackTrace(thrown));
  }

  static boolean isOutOfMemory(Packet status) {
    Packet.Reader in = status.reader();
    return in.hasInts() && in.getInt() == OUT_OF_MEMORY;
  }

  /** Throws the failure that the status holds, if any. */
  static void check(Packet status) {
    Packet.Reader in = status.reader();
    if (!in.hasInts()) {
      return;
    }
    int kind = in.getInt();
    String message = getText(in);
    Exception trace = new Exception("In the task: " + getText(in));
    throw switch (kind) {
      case BAD_INPUT -> new InputException(message, trace);
      case OUT_OF_MEMORY ->
          new ClusterException(
              "A task ran out of memory (" + message + "); add memory, or use more partitions.",
              trace);
      default -> new ClusterException("A worker failed: " + message, trace);
    };
  }

  static void putText(Packet packet, String text) {
    int[] codePoints = text.codePoints().toArray();
    packet.putInt(codePoints.length).putInts(codePoints, 0, codePoints.length);
  }

  static String getText(Packet.Reader in) {
    int[] codePoints = new int[in.getInt()];
    in.getInts(codePoints, 0, codePoints.length);
    return new String(codePoints, 0, codePoints.length);
  }
}
