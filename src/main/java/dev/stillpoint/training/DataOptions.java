package dev.stillpoint.training;

import dev.stillpoint.dataset.Validation;
import dev.stillpoint.input.Format;
import dev.stillpoint.input.ReadOptions;
import java.util.List;

/** The options that say how to read DATA. */
public final class DataOptions {
  /** How to weight the classes. */
  public enum ClassWeight {
    NONE,
    BALANCED
  }

  public static final Option<Format> FORMAT =
      Option.of(
          "format",
          "NAME",
          Values.choice(Format.class),
          "libsvm, csv, tsv or parquet. Default: taken from the file.");
  public static final Option<String> LABEL =
      Option.of(
          "label",
          "COLUMN",
          Values::nonEmpty,
          "A table's label column. Default: the one named label, target, class or y.");
  public static final Option<String> POSITIVE =
      Option.of(
          "positive",
          "LABEL",
          Values::nonEmpty,
          "The positive class. Default: the larger number, or yes or true, or else the rarer label.");
  public static final Option<String> WEIGHT =
      Option.of("weight", "COLUMN", Values::nonEmpty, "A table's column of row weights.");
  public static final Option<ClassWeight> CLASS_WEIGHT =
      Option.of(
              "class-weight",
              "NAME",
              Values.choice(ClassWeight.class),
              "balanced gives every class the same total weight.")
          .byDefault("none");
  public static final Option<List<String>> FEATURES =
      columns(
          "features", "The only columns to use. Default: all but the label, weight and row ids.");
  public static final Option<List<String>> EXCLUDE = columns("exclude", "Columns to leave out.");
  public static final Option<List<String>> CATEGORICAL =
      columns(
          "categorical", "Columns of codes: each number, or each exact spelling, gets a feature.");
  public static final Option<Integer> HASH_BITS =
      Option.of(
          "hash-bits",
          "BITS",
          Values.count(1, Integer.MAX_VALUE),
          "Hash the values of text columns into 2^BITS features.");
  public static final Option<ReadOptions.Missing> MISSING =
      Option.of(
              "missing",
              "NAME",
              Values.choice(ReadOptions.Missing.class),
              "mean fills a gap among numbers with the column's mean; error refuses it.")
          .byDefault("mean");
  public static final Option<String> VALIDATION =
      Option.of(
          "validation",
          "PATH|FRACTION",
          Values::nonEmpty,
          "Rows on which to measure the loss: a path, or a fraction of DATA to hold out.");

  public static final OptionGroup ALL =
      OptionGroup.of(
          "Data",
          FORMAT,
          LABEL,
          POSITIVE,
          WEIGHT,
          CLASS_WEIGHT,
          FEATURES,
          EXCLUDE,
          CATEGORICAL,
          HASH_BITS,
          MISSING,
          VALIDATION);

  private DataOptions() {}

  public static ReadOptions reading(Options options) {
    return ReadOptions.builder()
        .format(options.find(FORMAT).orElse(null))
        .label(options.find(LABEL).orElse(null))
        .positive(options.find(POSITIVE).orElse(null))
        .weight(options.find(WEIGHT).orElse(null))
        .balanced(options.get(CLASS_WEIGHT) == ClassWeight.BALANCED)
        .features(options.find(FEATURES).orElse(List.of()))
        .exclude(options.find(EXCLUDE).orElse(List.of()))
        .categorical(options.find(CATEGORICAL).orElse(List.of()))
        .hashBits(options.find(HASH_BITS).orElse(0))
        .missing(options.get(MISSING))
        .partitions(options.find(TrainOptions.PARTITIONS).orElse(0))
        .build();
  }

  public static Validation validation(Options options) {
    return options
        .find(VALIDATION)
        .map(text -> Validation.parse(text, options.get(TrainOptions.SEED)))
        .orElse(Validation.NONE);
  }

  private static Option<List<String>> columns(String name, String help) {
    return Option.of(name, "A,B,...", Values.listOf(Values::nonEmpty), help).repeated();
  }
}
