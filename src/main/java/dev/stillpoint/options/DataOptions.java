package dev.stillpoint.options;

import dev.stillpoint.Setting;
import dev.stillpoint.input.Format;
import dev.stillpoint.input.ReadOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to read the data; see {@link ReadOptions}.
 *
 * @param validation a path, or the fraction of the rows to hold out
 */
public record DataOptions(
    @Nullable Format format,
    @Nullable String label,
    @Nullable String positive,
    @Nullable String weight,
    ClassWeight classWeight,
    List<String> features,
    List<String> exclude,
    List<String> categorical,
    @Nullable Integer hashBits,
    ReadOptions.Missing missing,
    @Nullable String validation)
    implements Options<DataOptions> {
  public static final DataOptions DEFAULTS =
      new DataOptions(
          null,
          null,
          null,
          null,
          ClassWeight.NONE,
          List.of(),
          List.of(),
          List.of(),
          null,
          ReadOptions.Missing.MEAN,
          null);

  /** How to weight the classes. */
  public enum ClassWeight {
    NONE,
    BALANCED
  }

  public DataOptions {
    Numbers.atLeast(Setting.HASH_BITS, hashBits, 1);
  }

  public ReadOptions.Builder reading() {
    return ReadOptions.builder()
        .format(format)
        .label(label)
        .positive(positive)
        .weight(weight)
        .balanced(classWeight == ClassWeight.BALANCED)
        .features(features)
        .exclude(exclude)
        .categorical(categorical)
        .hashBits(hashBits == null ? 0 : hashBits)
        .missing(missing);
  }
}
