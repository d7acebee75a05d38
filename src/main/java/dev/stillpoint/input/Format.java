package dev.stillpoint.input;

/** The formats of input files. */
public enum Format {
  LIBSVM,
  /** A table whose separator is detected. */
  CSV,
  /** A table separated by tabs. */
  TSV,
  PARQUET
}
