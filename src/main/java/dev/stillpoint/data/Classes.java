package dev.stillpoint.data;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Cells;
import dev.stillpoint.model.Labels;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The classes of the whole input, gathered in row order, and their order in the model. */
final class Classes {
  private final Labels.Kind kind;
  private final @Nullable Labels known;
  private final Predicate<String> accepted;
  private final Map<String, ChunkInfo.Spelling> byKey = new LinkedHashMap<>();

  Classes(Target target) {
    kind = target.labelKind() == null ? Labels.Kind.NUMERIC : target.labelKind();
    known = target.labels();
    ToDoubleFunction<String> coder = known == null ? label -> 0 : known.coder();
    accepted = label -> !Double.isNaN(coder.applyAsDouble(label));
  }

  static int limit(Labels.Kind kind) {
    return kind == Labels.Kind.BINARY ? 2 : Limits.CLASSES;
  }

  /** Counts a chunk's label, and returns the fault if it is one too many or not the model's. */
  @Nullable Fault add(ChunkInfo.Spelling label) {
    String key = kind.key(label.text());
    if (!byKey.containsKey(key)) {
      if (known != null && !accepted.test(label.text())) {
        return new Fault(
            label.first(),
            "the label %s was not in the training data, which had %s. Spell the labels alike."
                .formatted(Cells.quote(label.text()), Words.list(known.classes())));
      }
      if (byKey.size() == limit(kind)) {
        return new Fault(label.first(), oneTooMany(Cells.quote(label.text())));
      }
    }
    byKey.merge(
        key, label, (a, b) -> new ChunkInfo.Spelling(a.text(), a.first(), a.rows() + b.rows()));
    return null;
  }

  private String oneTooMany(String label) {
    return kind == Labels.Kind.BINARY
        ? "a third label, %s, after %s. Use --loss softmax for more than two classes, or"
                .formatted(label, Words.list(spellings()))
            + " --loss squared to predict a number."
        : "the label %s makes more than %s classes, the limit. Use --loss squared to predict"
                .formatted(label, Limits.CLASSES)
            + " a number, or merge rare classes.";
  }

  /** The classes as first spelled, in order of appearance. */
  List<String> spellings() {
    return byKey.values().stream().map(ChunkInfo.Spelling::text).toList();
  }

  /** Orders the classes, and notes which is the positive one. */
  Labels toLabels(Source source, @Nullable String positive, List<String> notes) {
    List<ChunkInfo.Spelling> classes = new ArrayList<>(byKey.values());
    if (classes.size() == 1) {
      throw new InputException(
          "%s has only one class, label %s, in %s rows. Training needs rows of two or more."
              .formatted(source.name(), Cells.quote(classes.get(0).text()), classes.get(0).rows()));
    }
    classes.sort(order(positive));
    if (kind == Labels.Kind.BINARY) {
      notes.add(
          "The positive class is %s (%s of %s rows), and the negative %s."
              .formatted(
                  Cells.quote(classes.get(1).text()),
                  classes.get(1).rows(),
                  classes.get(0).rows() + classes.get(1).rows(),
                  Cells.quote(classes.get(0).text())));
    }
    return new Labels(
        kind, source.labelColumn(), classes.stream().map(ChunkInfo.Spelling::text).toList());
  }

  /** Ascending; of two classes, the positive one is last. */
  private Comparator<ChunkInfo.Spelling> order(@Nullable String positive) {
    if (positive != null) {
      ChunkInfo.Spelling chosen = byKey.get(kind.key(positive));
      if (chosen == null) {
        throw new InputException(
            "--positive %s is not a label. The labels are %s."
                .formatted(Cells.quote(positive), Words.list(spellings())));
      }
      return Comparator.comparing(chosen::equals);
    }
    Comparator<ChunkInfo.Spelling> byText = Comparator.comparing(c -> kind.key(c.text()));
    if (spellings().stream().noneMatch(label -> Double.isNaN(Cells.number(label)))) {
      return Comparator.comparingDouble((ChunkInfo.Spelling c) -> Cells.number(c.text()))
          .thenComparing(byText);
    }
    return kind == Labels.Kind.BINARY
        ? Comparator.comparing(Classes::isYes).thenComparing(c -> -c.rows()).thenComparing(byText)
        : byText;
  }

  private static boolean isYes(ChunkInfo.Spelling label) {
    return List.of("yes", "true").contains(label.text().toLowerCase(Locale.ROOT));
  }
}
