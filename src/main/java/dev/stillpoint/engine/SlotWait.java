package dev.stillpoint.engine;

import java.time.Duration;
import java.util.function.Consumer;

/** Times a wait for a slot, and gives a note once it is long. */
final class SlotWait {
  private static final Duration NOTE_AFTER = Duration.ofSeconds(15);

  private long since = System.nanoTime();
  private boolean noted;

  /** Call often. Returns the length of the present wait. */
  Duration observe(boolean waiting, Consumer<String> notes) {
    long now = System.nanoTime();
    if (!waiting) {
      since = now;
    }
    Duration waited = Duration.ofNanos(now - since);
    if (!noted && waited.compareTo(NOTE_AFTER) > 0) {
      noted = true;
      notes.accept("Waiting for an executor with a free core.");
    }
    return waited;
  }
}
