package dev.stillpoint.run.options;

import static dev.stillpoint.Setting.ACTIVATION;
import static dev.stillpoint.Setting.BATCH_SIZE;
import static dev.stillpoint.Setting.CURVATURE;
import static dev.stillpoint.Setting.GAP;
import static dev.stillpoint.Setting.HIDDEN;
import static dev.stillpoint.Setting.L1;
import static dev.stillpoint.Setting.LOSS;
import static dev.stillpoint.Setting.METHOD;
import static dev.stillpoint.Setting.NONCONVEX;
import static dev.stillpoint.Setting.PATIENCE;
import static dev.stillpoint.Setting.PROJECT;
import static dev.stillpoint.Setting.RESCALE;
import static dev.stillpoint.Setting.SAMPLING;
import static dev.stillpoint.Setting.SCHEDULE;
import static dev.stillpoint.Setting.STANDARDIZE;
import static dev.stillpoint.Setting.STEPS;
import static dev.stillpoint.Setting.TOLERANCE;
import static dev.stillpoint.Setting.VALIDATION;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.Validation;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.features.References;
import dev.stillpoint.optim.problem.Constraint;
import dev.stillpoint.optim.problem.Penalty;
import dev.stillpoint.optim.sgd.Schedule;
import dev.stillpoint.run.options.ObjectiveOptions.Rule;
import dev.stillpoint.run.options.ObjectiveOptions.Scale;
import dev.stillpoint.stats.inference.CovarianceType;
import java.util.Objects;
import java.util.Optional;

/** The whole specification of a fit. What is not set has a default that follows from the data. */
public record TrainOptions(
    ReadOptions data,
    ObjectiveOptions objective,
    NetworkOptions network,
    SolverOptions solver,
    SgdOptions sgd,
    StoppingOptions stopping,
    ExecutionOptions execution)
    implements Options<TrainOptions> {
  public static final TrainOptions DEFAULTS = Options.defaults(TrainOptions.class);

  /** The options of the data, with what this fit needs of the reader. */
  public ReadOptions reading() {
    CovarianceType errors = objective.standardErrors();
    return data.over(
        new ReadOptions.Needs(
            Objects.requireNonNullElse(execution.partitions(), 0),
            objective.loss().range(),
            new References(isUnpenalised(), !objective.noIntercept(), data.reference()),
            errors != null && errors.kind() == CovarianceType.Kind.CLUSTER ? errors.column() : null,
            false));
  }

  /** Whether standard errors are asked for, and no option rules them out. */
  public boolean infers() {
    return objective.standardErrors() != null && whyNoErrors().isEmpty();
  }

  /** The option that rules standard errors out, in a phrase. */
  public Optional<String> whyNoErrors() {
    String why = null;
    if (!network.isLinear()) {
      why = "a network has no one optimum";
    } else if (!(objective.loss() instanceof Family)) {
      why = "they need the %s logistic, squared, poisson, gamma or tweedie".formatted(LOSS);

    } else if (method().isSgd() || stopping.patience() != null) {
      why =
          (method().isSgd() ? "sgd" : PATIENCE.toString())
              + " stops short of the optimum, which alone they describe";
    } else if (data.balanced()) {
      why = Setting.CLASS_WEIGHT + " makes up observations";
    } else if (isHeldBack()) {
      why =
          "a penalty, a prior or a projection biases the coefficients, and they describe only a free optimum";
    }
    return Optional.ofNullable(why);
  }

  private boolean isHeldBack() {
    Penalty penalty = objective.penalty();
    return penalty.l2() + penalty.l1() + penalty.nonconvex() > 0
        || objective.l2Rule() != null
        || !objective.strength().isEmpty()
        || objective.prior() != null
        || objective.project() != null;
  }

  private boolean isUnpenalised() {
    return network.isLinear() && !isHeldBack() && (objective.hasPenalty() || infers());
  }

  /** Whether there are validation rows. */
  public boolean validates() {
    return data.validation() != null;
  }

  public Validation validation() {
    String given = data.validation();
    return given == null ? Validation.NONE : Validation.parse(given, solver.seed());
  }

  /** The method that is asked for, or sgd where only that can serve. */
  public Method method() {
    return solver.method() == Method.AUTO && needOfSgd().isPresent() ? Method.SGD : solver.method();
  }

  /** Refuses options that cannot work together, as far as that is known without the data. */
  public void check() {
    data.binCounts(); // Refuses a number of bins that is out of range.
    validation();
    if (!method().isSgd() && needOfSgd().isPresent()) {
      throw new InputException(
          "%s %s does not go with %s. Drop one of the two."
              .formatted(METHOD, OptionText.of(method()), needOfSgd().get()));
    }
    boolean smooth = objective.loss().isSmooth();
    refuseIf(
        network.isLinear() && network.activation() != null,
        "%s needs hidden layers, such as %s 32.",
        ACTIVATION,
        HIDDEN);
    refuseIf(
        network.rescales() && !method().isSgd(),
        "%s is for sgd. The other methods need no scaling.",
        RESCALE);
    refuseIf(
        network.rescales() && sgd.schedule() == Schedule.BACKTRACKING && network.isLinear(),
        "%s does not go with %s backtracking.",
        RESCALE,
        SCHEDULE);
    refuseIf(
        method() == Method.LBFGS && solver.batchSize() != null && !solver.takesAllRows(),
        "%s lbfgs takes every row, so it does not go with a %s. Drop one of the two.",
        METHOD,
        BATCH_SIZE);
    refuseIf(
        network.rescales()
            && !network.isLinear()
            && objective.scale() == Scale.NONE
            && objective.hasProx(),
        "%s does not go with %s or %s, which need the weights as given. With %2$s, try %4$s.",
        RESCALE,
        L1,
        PROJECT,
        STANDARDIZE);
    refuseIf(
        solver.curvature() && !smooth,
        "%s needs second derivatives, and the hinge loss has none. Try %s squared-hinge.",
        CURVATURE,
        LOSS);
    refuseIf(
        stopping.tolerance() != null && !smooth,
        "The hinge loss has no gradient that shrinks, so %s cannot be met. Use %s.",
        TOLERANCE,
        GAP);
    refuseIf(
        objective.scale() != Scale.NONE && objective.project() != null,
        "%s does not go with %s: the coefficients would leave the set when they return to the original scale.",
        objective.standardize() ? STANDARDIZE : Setting.PENALTY_SCALE,
        PROJECT);
    checkPenalty();
    refuseIf(
        solver.takesAllRows() && sgd.sampling() != null,
        "%s all takes every row, so it does not go with %s.",
        BATCH_SIZE,
        SAMPLING);
    refuseIf(
        !solver.takesAllRows() && sgd.schedule() == Schedule.BACKTRACKING,
        "%s backtracking needs %s all.",
        SCHEDULE,
        BATCH_SIZE);
    checkSteps();
    if (sgd.stepRule() != null) {
      checkStepRule();
    }
    refuseIf(stopping.patience() != null && !validates(), "%s needs %s.", PATIENCE, VALIDATION);
    checkTerms();
  }

  /** Of offsets, bounds and the prior. */
  private void checkTerms() {
    refuseIf(
        data.exposure() != null && !objective.loss().hasLogLink(),
        "%s needs a loss with the log link, whose prediction it multiplies: give %s poisson, gamma or tweedie:P. To add a column to the margin as it is, use %s.",
        Setting.EXPOSURE,
        LOSS,
        Setting.OFFSET);

    refuseIf(
        !data.offsets().isNone() && objective.loss().target() == Loss.Target.MANY_CLASSES,
        "%s is added to one margin, and softmax has one for each class. Use another %s.",
        data.offset() != null ? Setting.OFFSET : Setting.EXPOSURE,
        LOSS);
    refuseIf(
        !objective.bound().isEmpty() && !network.isLinear(),
        "%s is for the coefficients of a linear model. With %s, try %s.",
        Setting.BOUND,
        HIDDEN,
        PROJECT);
    refuseIf(
        !objective.bound().isEmpty()
            && objective.project() != null
            && !(objective.project() instanceof Constraint.Box),
        "%s goes with no other set than %s box.",
        Setting.BOUND,
        PROJECT);
    refuseIf(
        objective.forget() != null && objective.prior() == null,
        "%s needs %s.",
        Setting.FORGET,
        Setting.PRIOR);
    refuseIf(
        objective.prior() != null && method().isSgd(),
        "%s needs a linear model and a method that reaches its optimum, so it does not go with %s.",
        Setting.PRIOR,
        solver.method() == Method.AUTO
            ? needOfSgd().orElse("")
            : METHOD + " " + OptionText.of(method()));
  }

  private void checkSteps() {
    boolean compressed = sgd.compress() != null && !sgd.compress().isNone();
    boolean momentum = sgd.momentumOrDefault() > 0;
    refuseIf(
        momentum && method() != Method.SGD,
        "%s and %s are for sgd, and do not go with %s %s.",
        Setting.MOMENTUM,
        Setting.NESTEROV,
        METHOD,
        OptionText.of(method()));
    refuseIf(
        sgd.schedule() == Schedule.BACKTRACKING
            && (momentum || compressed || method() != Method.SGD),
        "%s backtracking is for plain gradient descent: sgd without %s or %s.",
        SCHEDULE,
        Setting.MOMENTUM,
        Setting.COMPRESS);
    refuseIf(
        compressed && network.rescales() && network.isLinear(),
        "For a linear model %s does not go with %s, which would magnify its noise. Try %s.",
        Setting.COMPRESS,
        RESCALE,
        STANDARDIZE);
  }

  private void checkStepRule() {
    String other =
        method() != Method.SGD
            ? METHOD + " " + OptionText.of(method())
            : sgd.momentumOrDefault() > 0
                ? Setting.MOMENTUM + " or " + Setting.NESTEROV
                : sgd.schedule() == Schedule.BACKTRACKING
                    ? SCHEDULE + " backtracking"
                    : network.rescales() && network.isLinear() ? RESCALE.toString() : "";
    refuseIf(
        !other.isEmpty(),
        "%s takes the whole step, so it does not go with %s. Drop one of the two.",
        Setting.STEP_RULE,
        other);
    try {
      sgd.rule(method());
    } catch (InputException e) {
      throw new InputException(Setting.STEP_RULE + ": " + e.getMessage(), e);
    }
  }

  /** What rules out every other method, as a phrase. */
  private Optional<String> needOfSgd() {
    if (!network.isLinear() || objective.penalty().nonconvex() > 0) {
      return Optional.of(
          (network.isLinear() ? NONCONVEX : HIDDEN) + ", since it needs a convex objective");
    } else if (!objective.loss().isProvable()) {
      return Optional.of(
          "%s %s, since it needs a loss that declares isConvex(), isNonnegative() and a curvatureBound()"
              .formatted(LOSS, objective.loss()));
    } else if (Objects.equals(stopping.steps(), 0L)) {
      return Optional.of(STEPS + " 0");
    }
    return sgd.settings().keySet().stream()
        .findFirst()
        .map(setting -> setting + ", which is an option of sgd");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void refuseIf(boolean condition, String message, Object... mentions) {
    if (condition) {
      throw new InputException(message.formatted(mentions));
    }
  }

  /** Whether the penalty is a strength for each column, unless a prior has none to carry on. */
  public boolean takesStrengths() {
    return !objective.hasPenalty()
        && objective.l2Rule() != Rule.FIXED
        && network.isLinear()
        && !method().isSgd()
        && objective.project() == null
        && !infers();
  }

  private void checkPenalty() {
    refuseIf(
        (objective.l2Rule() == Rule.LEARNT || !objective.strength().isEmpty()) && !takesStrengths(),
        "%s is for a single fit of a linear model to its optimum. It goes with no other penalty, no %s and no sgd.",
        objective.strength().isEmpty() ? Setting.L2 + " auto" : Setting.STRENGTH,
        PROJECT);
    refuseIf(
        objective.standardize() && objective.scale() != Scale.ALL,
        "%s is %s all. Drop one of the two.",
        STANDARDIZE,
        Setting.PENALTY_SCALE);
    refuseIf(
        objective.scale() == Scale.NUMBERS && !network.isLinear(),
        "%s numbers is for a linear model. With %s, try all.",
        Setting.PENALTY_SCALE,
        HIDDEN);
  }

  /** With 1/n where the penalty would be learnt. */
  public TrainOptions withFixedPenalty() {
    refuseIf(
        objective.l2Rule() == Rule.LEARNT,
        "%s auto is for train. A plan or a study needs its penalty beforehand.",
        Setting.L2);
    return takesStrengths() ? with(Setting.L2_RULE, Rule.FIXED) : this;
  }
}
