package dev.stillpoint.parallel;

/** What a request asks of a worker. */
enum Operation {
  PASS,
  HESSIAN_PRODUCT,
  INTERCEPT_SLOPES,
  STEP,
  ANCHOR,
  ANCHORED_STEP,
  STIFFNESS_GRAMS,
  ROW_NORMS,
  TICKETS,
  SECOND_MOMENTS,
  SECOND_MOMENT_PRODUCT,
  DEVIATIONS,
  LABEL_SUMS,
  LARGEST_SLOPES;

  private static final Operation[] ALL = values();

  @SuppressWarnings("EnumOrdinal") // Driver and workers run the same jar.
  int code() {
    return ordinal();
  }

  static Operation of(int code) {
    return ALL[code];
  }

  boolean needsAnchor() {
    return this == ANCHORED_STEP || this == STIFFNESS_GRAMS;
  }
}
