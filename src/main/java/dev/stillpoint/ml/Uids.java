package dev.stillpoint.ml;

import org.jspecify.annotations.Nullable;

/**
 * Hands a stage its uid before its constructor runs. Spark's base classes ask for the uid in their
 * own constructors, to name the owner of their parameters, and Java sets no field that early.
 */
final class Uids {
  private static final ThreadLocal<String> NEXT = new ThreadLocal<>();

  /** What a stage's constructor passes to its private one, which runs Spark's. */
  record Announced(String uid) {
    /** Returns the uid, now that a field can hold it. */
    String take() {
      NEXT.remove();
      return uid;
    }
  }

  private Uids() {}

  static Announced announce(String uid) {
    NEXT.set(uid);
    return new Announced(uid);
  }

  /** A stage's field, or while that is unset, the uid announced by this thread. */
  static String orAnnounced(@Nullable String field) {
    return field == null ? NEXT.get() : field;
  }
}
