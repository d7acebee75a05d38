package dev.stillpoint.linalg;

/** What a row may carry besides its features, label and weight: one number for each of these. */
public enum Extra {
  /** Added to the row's margin. */
  OFFSET,
  /** The same for rows whose errors may be correlated. */
  CLUSTER
}
