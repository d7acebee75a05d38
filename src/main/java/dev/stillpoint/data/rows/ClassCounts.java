package dev.stillpoint.data.rows;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.InputLimits;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.Spellings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The classes of the whole input, gathered in row order, and their order in the model. */
public final class ClassCounts {
  private static final int MOST_MAPPED = 20;

  /** The labels have more classes than a loss for two can take. */
  public static final class ThirdClass extends InputException {
    private static final long serialVersionUID = 1L;

    ThirdClass(String message) {
      super(message);
    }
  }

  private final Labels.Kind kind;
  private final @Nullable Labels known;
  private final Predicate<String> accepted;
  private final Map<String, ChunkInfo.Spelling> byKey = new LinkedHashMap<>();

  /** Every label of the rows that were read, once for each class, in order of appearance. */
  private final List<String> all;

  private final long rates;

  /** Takes the chunks whose labels will be added, in row order. */
  public ClassCounts(ReadTarget target, List<ChunkInfo> chunks) {
    kind = target.labelKind() == null ? Labels.Kind.NUMERIC : target.labelKind();
    known = target.labels();
    ToDoubleFunction<String> coder = known == null ? label -> 0 : known.coder();
    accepted = label -> !Double.isNaN(coder.applyAsDouble(label));
    Map<String, String> texts = new LinkedHashMap<>();
    chunks.forEach(
        c -> c.spellings().forEach(s -> texts.putIfAbsent(kind.key(s.text()), s.text())));
    all = List.copyOf(texts.values());
    rates = chunks.stream().mapToLong(chunk -> chunk.irregularities().rates()).sum();
  }

  /** Whether so many keys are past the limit. Booleans may yet turn out to be two classes. */
  static boolean areTooMany(Set<String> keys, Labels.Kind kind) {
    return keys.size() > (kind == Labels.Kind.BINARY ? 2 : InputLimits.CLASSES)
        && keys.stream().anyMatch(key -> Spellings.truth(key) == null);
  }

  /** Counts a chunk's label, and refuses it if it is one too many or not the model's. */
  public void add(ChunkInfo.Spelling label, RowSource source) {
    if (known != null && !accepted.test(label.text())) {
      throw new InputFault(label.first(), unknown(label.text(), known.classes()))
          .toException(source.locator());
    } else if (rates > 0 && known == null && Spellings.truth(kind.key(label.text())) == null) {
      throw new InputFault(
              label.first(),
              "the label %s is no rate from 0 to 1, as others are. Use %s squared to predict a number."
                  .formatted(Cells.quote(label.text()), Setting.LOSS))
          .toException(source.locator());
    }
    byKey.merge(kind.key(label.text()), label, ChunkInfo.Spelling::plus);
    if (areTooMany(byKey.keySet(), kind)) {
      throw oneTooMany(source);
    }
  }

  private InputException oneTooMany(RowSource source) {
    int place = kind == Labels.Kind.BINARY ? 2 : InputLimits.CLASSES;
    ChunkInfo.Spelling label = List.copyOf(byKey.values()).get(place);
    String message =
        source.locator().apply(label.first()) + ": " + oneTooMany(Cells.quote(label.text()));
    return kind == Labels.Kind.BINARY ? new ThirdClass(message) : new InputException(message);
  }

  private String unknown(String label, List<String> classes) {
    List<String> others = all.stream().filter(accepted.negate()).limit(MOST_MAPPED).toList();
    boolean exact = others.stream().allMatch(other -> LabelAdvice.classOf(other, classes) != null);
    return "the label %s was not in the training data, which had %s. %s, add: %s"
        .formatted(
            Cells.quote(label),
            Phrases.list(classes),
            exact ? "If these are the same" : "To say which CLASS it stands for",
            LabelAdvice.options(others, classes));
  }

  private String oneTooMany(String label) {
    if (kind != Labels.Kind.BINARY) {
      return "the label %s makes more than %s classes, the limit. Use %s squared to predict a number, or merge rare classes."
          .formatted(label, InputLimits.CLASSES, Setting.LOSS);
    }
    List<String> labels = all.subList(0, Math.min(MOST_MAPPED, all.size()));
    List<String> classes = LabelAdvice.unlike(labels);
    List<String> others = labels.stream().filter(text -> !classes.contains(text)).toList();
    return "a third label, %s, after %s. Use %3$s softmax for more than two classes, or %3$s squared to predict a number.%4$s"
        .formatted(
            label,
            Phrases.list(spellings().subList(0, 2)),
            Setting.LOSS,
            classes.size() == 2
                ? " If there are two in several spellings, add: "
                    + LabelAdvice.options(others, classes)
                : "");
  }

  /** The classes as first spelled, in order of appearance. */
  public List<String> spellings() {
    return byKey.values().stream().map(ChunkInfo.Spelling::text).toList();
  }

  /** Orders the classes, and notes which is the positive one. */
  public Labels toLabels(RowSource source, ReadOptions options, List<String> notes) {
    boolean flags = Spellings.areFlags(byKey.keySet());
    Map<String, ChunkInfo.Spelling> merged = new LinkedHashMap<>();
    byKey.forEach(
        (key, label) ->
            merged.merge(flags ? Spellings.flag(key) : key, label, ChunkInfo.Spelling::plus));
    List<ChunkInfo.Spelling> classes = new ArrayList<>(merged.values());
    if (kind == Labels.Kind.BINARY && classes.size() > 2) {
      throw oneTooMany(source);
    }
    if (classes.size() == 1) {
      throw new InputException(
          "%s has only one class, label %s, in %s rows. Training needs rows of two or more."
              .formatted(source.name(), Cells.quote(classes.get(0).text()), classes.get(0).rows()));
    }
    String positive = options.positive();
    classes.sort(positive == null ? order(classes, flags) : lastOf(classes, positive));
    List<String> texts = classes.stream().map(ChunkInfo.Spelling::text).toList();
    if (rates > 0) {
      texts =
          texts.stream()
              .map(text -> Spellings.flag(kind.key(text)).equals("true") ? "1" : "0")
              .toList();
      notes.add(
          "The labels are rates, %s of them between 0 and 1. A row's weight is its number of trials, and its rate the share of them in class '1'."
              .formatted(rates));
    } else if (kind == Labels.Kind.BINARY) {
      notes.add(describe(classes.get(1), classes.get(0)));
    } else if (classes.size() > 2) {
      // A misspelt label would otherwise pass for a class unnoticed.
      var rarest = Collections.min(classes, Comparator.comparingLong(ChunkInfo.Spelling::rows));
      notes.add(
          "The %s classes are %s. The rarest is %s (%s); if it is a misspelling, use %s."
              .formatted(
                  texts.size(),
                  Phrases.list(texts),
                  Cells.quote(rarest.text()),
                  Phrases.count(rarest.rows(), "row"),
                  Setting.LABEL_MAP));
    }
    return new Labels(kind, source.labelColumn(), texts, options.labelMap());
  }

  private static String describe(ChunkInfo.Spelling positive, ChunkInfo.Spelling negative) {
    ChunkInfo.Spelling all = positive.plus(negative);
    boolean weighted =
        Stream.of(positive, negative).anyMatch(c -> c.weight().rounded() != c.rows());
    double percent = 100 * positive.weight().rounded() / all.weight().rounded();
    return "The positive class is %s (%s of %s rows%s), and the negative %s."
        .formatted(
            Cells.quote(positive.text()),
            positive.rows(),
            all.rows(),
            weighted ? String.format(Locale.ROOT, ", %.3g%% of the weight", percent) : "",
            Cells.quote(negative.text()));
  }

  /** The order that puts the class of this label last. */
  private Comparator<ChunkInfo.Spelling> lastOf(List<ChunkInfo.Spelling> classes, String positive) {
    List<String> texts = classes.stream().map(ChunkInfo.Spelling::text).toList();
    ToDoubleFunction<String> coder = new Labels(kind, null, texts).coder();
    double code = coder.applyAsDouble(positive);
    if (Double.isNaN(code)) {
      throw new InputException(
          "%s %s is not a label. The labels are %s."
              .formatted(Setting.POSITIVE, Cells.quote(positive), Phrases.list(texts)));
    }
    return Comparator.comparing(c -> coder.applyAsDouble(c.text()) == code);
  }

  /** Ascending; of two classes, the positive one is last. */
  private Comparator<ChunkInfo.Spelling> order(List<ChunkInfo.Spelling> classes, boolean flags) {
    Comparator<ChunkInfo.Spelling> byText = Comparator.comparing(c -> kind.key(c.text()));
    if (classes.stream().noneMatch(c -> Double.isNaN(Cells.number(c.text())))) {
      return Comparator.comparingDouble((ChunkInfo.Spelling c) -> Cells.number(c.text()))
          .thenComparing(byText);
    }
    if (flags && classes.size() == 2) {
      return Comparator.comparing(c -> Spellings.flag(kind.key(c.text())));
    }
    return kind == Labels.Kind.BINARY
        ? Comparator.comparing(ClassCounts::isYes)
            .thenComparingDouble(c -> -c.weight().rounded())
            .thenComparing(byText)
        : byText;
  }

  private static boolean isYes(ChunkInfo.Spelling label) {
    return List.of("yes", "true").contains(label.text().toLowerCase(Locale.ROOT));
  }
}
