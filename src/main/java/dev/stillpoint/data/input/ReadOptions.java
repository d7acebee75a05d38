package dev.stillpoint.data.input;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Offsets;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.DateFormat;
import dev.stillpoint.model.features.Edges;
import dev.stillpoint.model.features.References;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How to read the data. Null, an empty list and 0 leave the choice to the reader. */
public record ReadOptions(
    @Nullable Format format,
    List<String> readOption,
    boolean noHeader,
    @Nullable String label,
    List<String> labelMap,
    @Nullable String positive,
    @Nullable String weight,
    ClassWeight classWeight,
    @Nullable String offset,
    @Nullable String exposure,
    List<String> features,
    List<String> exclude,
    List<String> categorical,
    List<String> text,
    @Nullable Integer ngrams,
    List<String> reference,
    boolean formatTwoReferences,
    List<String> cross,
    List<String> log,
    List<String> bins,
    List<String> edges,
    int hashBits,
    Missing missing,
    List<String> missingValue,
    List<String> dateFormat,
    @Nullable String validation,
    @Nullable String foldColumn,
    @Nullable String group,
    Needs needs)
    implements Options<ReadOptions>, Serializable {

  private static final Pattern COUNTED = Pattern.compile("(.+):\\s*(\\d{1,9})\\s*");

  public static final ReadOptions DEFAULTS = Options.defaults(ReadOptions.class);

  /** How to weight the classes. */
  public enum ClassWeight {
    NONE,
    BALANCED
  }

  /** What to do with a gap in a feature's column. */
  public enum Missing {
    /** Among numbers, fill in their mean; in text, make it a value of its own. */
    MEAN,
    ERROR
  }

  /**
   * What the fit, or the model that scores the rows, needs of the reader.
   *
   * @param cluster the column that groups the rows for standard errors
   * @param weightInherited whether the weight column is a model's, which a file may lack
   */
  public record Needs(
      int partitions,
      Loss.Range labelRange,
      References references,
      @Nullable String cluster,
      boolean weightInherited)
      implements Serializable {
    public static final Needs DEFAULTS = new Needs(0, Loss.Range.ANY, References.NONE, null, false);
  }

  /** Refuses a rule that is not well formed. */
  public ReadOptions {
    if (readOption.stream().anyMatch(option -> option.indexOf('=') < 1)) {
      throw new InputException(
          Setting.READ_OPTION + ": expected KEY=VALUE, such as versionAsOf=3.");
    }
    for (String rule : labelMap) {
      if (!rule.strip().matches("(?s).*=.+")) {
        throw new InputException(
            "%s takes FROM=TO, not %s.".formatted(Setting.LABEL_MAP, Cells.quote(rule)));
      }
    }
    ranges(bins);
    patterns(dateFormat);
    if (edges(edges).values().stream().anyMatch(one -> one.size() >= InputLimits.BINS)) {
      throw new InputException(
          "%s takes up to %s ranges.".formatted(Setting.EDGES, InputLimits.BINS));
    }
  }

  /** A copy that reads into so many partitions; 0 leaves them to the reader. */
  public ReadOptions partitions(int count) {
    return over(
        new Needs(count, needs.labelRange, needs.references, needs.cluster, needs.weightInherited));
  }

  /** Whether rows are weighted so that every class weighs the same in total. */
  public boolean balanced() {
    return classWeight == ClassWeight.BALANCED;
  }

  /** The options for Spark's own reader of the format. */
  public Map<String, String> sourceOptions() {
    return readOption.stream()
        .map(option -> option.split("=", 2))
        .collect(Collectors.toMap(pair -> pair[0].strip(), pair -> pair[1], (first, last) -> last));
  }

  public Offsets offsets() {
    return new Offsets(offset, exposure);
  }

  /** The columns to carry along with the rows. */
  public List<ExtraColumn> extras() {
    List<ExtraColumn> extras = new ArrayList<>();
    String fold = foldColumn != null ? foldColumn : group;
    if (fold != null) {
      Setting setting = foldColumn != null ? Setting.FOLD_COLUMN : Setting.GROUP;
      extras.add(new ExtraColumn(Extra.FOLD, fold, ExtraColumn.Reading.KEY, setting));
    }
    extras.addAll(ExtraColumn.of(offsets()));
    if (needs.cluster != null) {
      extras.add(
          new ExtraColumn(
              Extra.CLUSTER, needs.cluster, ExtraColumn.Reading.KEY, Setting.STANDARD_ERRORS));
    }
    return extras;
  }

  /** The number of quantile ranges, by column. Refuses a number that is out of range. */
  public Map<String, Integer> binCounts() {
    Map<String, Integer> counts = ranges(bins);
    counts.forEach(
        (column, count) -> {
          if (count < 2 || count > InputLimits.BINS) {
            throw new InputException(
                "%s takes from 2 to %s ranges, not %s for %s."
                    .formatted(Setting.BINS, InputLimits.BINS, count, Cells.quote(column)));
          }
        });
    return counts;
  }

  /** The user's own edges, by column. */
  public Map<String, List<Double>> binEdges() {
    return edges(edges);
  }

  public Map<String, String> dateFormats() {
    return patterns(dateFormat);
  }

  private static Map<String, List<Double>> edges(List<String> rules) {
    return byColumn(Setting.EDGES, "COLUMN=A,B,C, such as age=25,40,65", rules, Edges::parse);
  }

  private static Map<String, String> patterns(List<String> rules) {
    return byColumn(
        Setting.DATE_FORMAT,
        "COLUMN=PATTERN, such as born=dd/MM/yyyy",
        rules,
        pattern -> {
          DateFormat.of(pattern);
          return pattern;
        });
  }

  /** Reads rules of the form COLUMN=VALUE. A name may hold an equals sign. */
  private static <T> Map<String, T> byColumn(
      Setting setting, String form, List<String> rules, Function<String, T> reader) {
    Map<String, T> values = new TreeMap<>();
    for (String rule : rules) {
      int at = rule.lastIndexOf('=');
      if (at < 1) {
        throw new InputException(
            "%s takes %s, not %s.".formatted(setting, form, Cells.quote(rule)));
      }
      T value = reader.apply(rule.substring(at + 1).strip());
      String column = rule.substring(0, at).strip();
      if (!values.computeIfAbsent(column, c -> value).equals(value)) {
        throw new InputException(
            "%s is given in two ways for %s. Give one.".formatted(setting, Cells.quote(column)));
      }
    }
    return values;
  }

  /** The number of ranges by column. In a,b:10,c:4 a number counts for the names before it. */
  private static Map<String, Integer> ranges(List<String> items) {
    Map<String, Integer> ranges = new HashMap<>();
    List<String> waiting = new ArrayList<>();
    for (String item : items) {
      Matcher counted = COUNTED.matcher(item);
      if (counted.matches()) {
        waiting.add(counted.group(1));
        waiting.forEach(name -> ranges.put(name, Integer.parseInt(counted.group(2))));
        waiting.clear();
      } else {
        waiting.add(item);
      }
    }
    if (!waiting.isEmpty()) {
      throw new InputException(
          "%s needs the number of ranges after its columns, as in %s:10."
              .formatted(Setting.BINS, String.join(",", waiting)));
    }
    return ranges;
  }
}
