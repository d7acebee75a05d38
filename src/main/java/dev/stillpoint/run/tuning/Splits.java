package dev.stillpoint.run.tuning;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.Validation;
import dev.stillpoint.data.input.ExtraColumn;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.math.linalg.Extra;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.Folds;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.run.options.TuneOptions;
import dev.stillpoint.run.training.LoadedProblem;
import dev.stillpoint.stats.folds.FoldDesign;
import dev.stillpoint.stats.folds.FoldSizes;
import dev.stillpoint.stats.folds.HeldOut;
import dev.stillpoint.stats.folds.Metric;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The models of a search and the rows that score them. Refuses folds that cannot give a figure. */
public final class Splits {
  private final LoadedProblem loaded;
  private String inferredRule = "";
  private final TuneOptions options;
  private final List<String> classes;
  private final Folds folds;
  private final List<String> names;
  private final FoldSizes sizes;
  private final Data whole;
  private final HeldOut heldOut;
  private final List<Problem> problems = new ArrayList<>();

  Splits(LoadedProblem loaded, TuneOptions options) {
    this.loaded = loaded;
    this.options = options;
    PackedDataset data = loaded.data();
    Problem all = loaded.problem();
    classes = data.labels().classes();
    int strata = Math.max(1, classes.size());
    if (!options.metric().appliesTo(all.architecture().loss(), strata)) {
      throw new InputException(
          "%s %s does not apply to the %s loss%s."
              .formatted(
                  Setting.METRIC,
                  OptionText.of(options.metric()),
                  all.architecture().loss(),
                  strata > 2 ? " with " + strata + " classes" : ""));
    }
    if (classes.isEmpty()
        && options.train().data().offsets().isNone()
        && all.architecture().intercept()
        && all.statistics().labelMoments().deviation() == 0) {
      throw new InputException(
          "All rows have the same label, so no penalty is better than another.");
    }
    Folds drawn = layOut(new FoldDesign(all.data(), strata, options.train().solver().seed()));
    FoldSizes ofDrawn = new FoldSizes(all.data(), drawn, data.classFactors());
    folds = drawn.keeping(keptClasses(ofDrawn.confinedClasses()));
    names = findNames();
    sizes =
        folds.keptClasses().length == 0
            ? ofDrawn
            : new FoldSizes(all.data(), folds, data.classFactors());
    whole = all.data().within(Subset.all(folds));
    problems.add(all);
    for (int fold = 0; fold < folds.count(); fold++) {
      check(fold);
      Problem own = loaded.within(sizes.without(fold), sizes.rowsWithout(fold));
      if (own.architecture().loss().hasLogLink() && own.statistics().labelMoments().mean() == 0) {
        throw new InputException(
            "Every label above 0 is in %s, so the model that is scored there would have nothing to fit. Split the rows so that some lie on both sides."
                .formatted(part(fold)));
      }
      problems.add(own);
    }
    checkHeldOutClasses();
    Data validation = all.validation();
    heldOut =
        new HeldOut(
            validation == null ? whole : validation.within(Subset.ALL),
            options.metric(),
            strata,
            data.classFactors(),
            classes.isEmpty() ? all.statistics().labelMoments().mean() : 0);
  }

  /**
   * How the rows were kept together, if that came from the data and not from the options; else
   * empty.
   */
  String inferredRule() {
    return inferredRule;
  }

  private Folds layOut(FoldDesign design) {
    ReadOptions data = options.train().data();
    int count = Objects.requireNonNullElse(options.folds(), TuneOptions.USUAL_FOLDS);

    if (options.train().validation() instanceof Validation.Fraction split) {
      if (data.group() == null) {
        new RepeatedValues(loaded).note();
      }
      boolean rates = loaded.data().rows() > loaded.data().inputRows();
      inferredRule = rates ? "both parts of a rate together" : "";
      return design.share(split.share(), split.key(), rates);
    } else if (data.validation() != null) {
      return Folds.NONE;
    } else if (data.foldColumn() != null) {
      return design.given(data.foldColumn());
    } else if (data.group() != null) {
      return design.grouped(count, data.group());
    }
    RepeatedValues repeated = new RepeatedValues(loaded);
    FeatureMapping.Term owner = data.features().isEmpty() ? repeated.ownerOfLabel(count) : null;
    if (owner == null) {
      repeated.note();
      return design.stratified(count);
    }
    loaded.note(
        "The values of %s repeat, each with one label, which a model could learn by heart. So the rows of a value share a fold, as with %s, and the held-out figures are those of new values. To spread them over the folds, list the column in %s."
            .formatted(Cells.quote(owner.name()), Setting.GROUP, Setting.FEATURES));
    inferredRule = "by " + owner.name();
    return design.grouped(count, owner.name(), owner.first(), owner.end());
  }

  /**
   * Of the classes that lie wholly in one fold, those that stay in training instead: two others are
   * left to score, and the user's own folds or groups are not broken up.
   */
  private double[] keptClasses(double[] confined) {
    ReadOptions data = options.train().data();
    if (confined.length == 0
        || classes.size() - confined.length < 2
        || data.foldColumn() != null
        || data.group() != null) {
      return new double[0];
    }
    loaded.note(
        Validation.noteOnKept(
            Arrays.stream(confined).mapToObj(c -> classes.get((int) c)).toList()));
    return confined;
  }

  private String part(int fold) {
    return folds.rule() == Folds.Rule.SHARE ? "the validation rows" : "fold " + name(fold);
  }

  private void check(int fold) {
    boolean split = folds.rule() == Folds.Rule.SHARE;
    String part = part(fold);
    if (sizes.rows(fold) == 0 || sizes.rowsWithout(fold) == 0) {
      throw new InputException(
          "%s of the rows with a weight are in %s. Change %s."
              .formatted(
                  sizes.rows(fold) == 0 ? "None" : "All",
                  part,
                  split
                      ? Setting.VALIDATION
                      : folds.rule() == Folds.Rule.KEYS ? Setting.FOLD_COLUMN : Setting.FOLDS));
    }
    for (int c = 0; c < classes.size(); c++) {
      if (sizes.holdsAll(fold, c)) {
        throw new InputException(
            "The class '%s' occurs only in %s, so the model that is scored there would never see it. %s"
                .formatted(
                    classes.get(c),
                    part,
                    folds.rule() == Folds.Rule.CLASSES
                        ? "It has a single row: add more, drop it, or join it to another class with "
                            + Setting.LABEL_MAP
                            + "."
                        : "Split the rows so that it lies on both sides."));
      }
    }
  }

  private void checkHeldOutClasses() {
    for (int c = 0; c < classes.size() && folds.count() > 1; c++) {
      int own = c;
      long with = IntStream.range(0, folds.count()).filter(f -> sizes.weight(f, own) > 0).count();
      if (with > 0 && with < folds.count()) {
        loaded.note(
            "The class '%s' has rows in only %d of the %d folds.%s"
                .formatted(
                    classes.get(c),
                    with,
                    folds.count(),
                    metric().isOfRanks()
                        ? " A fold with one class has no " + metric().words() + ", and is left out."
                        : ""));
        return;
      }
    }
  }

  private Metric metric() {
    return options.metric();
  }

  public Folds folds() {
    return folds;
  }

  /** A fold column's own value where that is known, and else a number from 1. */
  public String name(int fold) {
    return names.get(fold);
  }

  private List<String> findNames() {
    double[] keys = folds.rule() == Folds.Rule.KEYS ? folds.table() : new double[0];
    if (keys.length > 0 && !ExtraColumn.isHashed(keys[keys.length - 1])) {
      return Arrays.stream(keys).mapToObj(key -> Long.toString((long) key)).toList();
    } else if (keys.length > 0) {
      loaded.freeSlots();
      Map<Double, String> texts = loaded.data().textsOf(Extra.FOLD);
      if (Arrays.stream(keys).allMatch(texts::containsKey)) {
        return Arrays.stream(keys).mapToObj(texts::get).toList();
      }
    }
    return IntStream.rangeClosed(1, Math.max(1, folds.count()))
        .mapToObj(Integer::toString)
        .toList();
  }

  /** The held-out rows of a fold that have weight. */
  public long rows(int fold) {
    return folds.count() == 0 ? heldOut.data().rows() : sizes.rows(fold);
  }

  /** All rows, unscaled, for questions that tell the folds apart. */
  Data whole() {
    return whole;
  }

  HeldOut heldOut() {
    return heldOut;
  }

  /** That on all rows, and then that of each fold. Their penalties are still to be set. */
  List<Problem> problems() {
    return problems;
  }

  /** Whether a model has rows to be scored on: a fold's has, or else the one on all rows. */
  boolean isScored(int model) {
    return model > 0 || folds.count() == 0;
  }
}
