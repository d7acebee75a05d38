package dev.stillpoint.run.options;

import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.stats.inference.CovarianceType;
import dev.stillpoint.stats.inference.WeightKind;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What to minimise. */
public record ObjectiveOptions(
    Loss loss,
    @Nullable Double l2,
    @Nullable Rule l2Rule,
    List<Strength> strength,
    @Nullable Scale penaltyScale,
    @Nullable Double l1,
    @Nullable Double nonconvex,
    boolean noIntercept,
    boolean standardize,
    boolean dropConstants,
    boolean reliabilityWeights,
    @Nullable WeightKind weightKind,
    @Nullable Constraint project,
    List<Bound> bound,
    @Nullable String prior,
    @Nullable Double forget,
    @Nullable CovarianceType standardErrors)
    implements Options<ObjectiveOptions> {
  public static final ObjectiveOptions DEFAULTS = Options.defaults(ObjectiveOptions.class);

  /** Without a loss, it is the logistic one. */
  public ObjectiveOptions {
    loss = Objects.requireNonNullElse(loss, Losses.LOGISTIC);
  }

  @Override
  public Object read(Class<?> type, String text) {
    return type == Loss.class ? Losses.parse(text) : Options.super.read(type, text);
  }

  private static final Map<String, Rule> RULES = Map.of("auto", Rule.LEARNT, "1/n", Rule.FIXED);

  /** What stands in for an L2 that is not given, where that is not left open. */
  public enum Rule {
    LEARNT,
    FIXED
  }

  /** Which features the penalty takes in standard deviations. */
  public enum Scale {
    NONE,
    NUMBERS,
    ALL
  }

  @Override
  public ObjectiveOptions with(Setting setting, @Nullable Object value) {
    Rule rule =
        setting == Setting.L2 && value instanceof String text
            ? RULES.get(text.strip().toLowerCase(Locale.ROOT))
            : null;
    return rule == null
        ? Options.super.with(setting, value)
        : with(setting, null).with(Setting.L2_RULE, rule);
  }

  public Scale scale() {
    return penaltyScale != null ? penaltyScale : standardize ? Scale.ALL : Scale.NONE;
  }

  /** Whether any penalty is given, even one of 0. */
  public boolean hasPenalty() {
    return l2 != null || l1 != null || nonconvex != null;
  }

  public Penalty penalty() {
    return new Penalty(l2 == null ? 0 : l2, l1 == null ? 0 : l1, nonconvex == null ? 0 : nonconvex);
  }

  /**
   * Whether steps end with a projection or L1's shrinking, so that the gradient mapping stands for
   * the gradient.
   */
  public boolean hasProx() {
    return project != null || !bound.isEmpty() || penalty().l1() > 0;
  }
}
