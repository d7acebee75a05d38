package dev.stillpoint;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Setting} takes, and where the fronts offer it. One starts at {@link Topic#option},
 * and never changes once its setting is made.
 */
public final class Declaration {

  /** The heading under which the help and the manual list a setting. */
  public enum Topic {
    OUTPUT("Output"),
    DATA("Data"),
    OBJECTIVE("Objective"),
    NETWORK("Network"),
    METHOD("Method"),
    SGD("Options of sgd, which select it; all but momentum serve adam and adagrad too"),
    STOPPING("Stopping"),
    INFERENCE("Standard errors"),
    DIAGNOSTICS("Diagnostics"),
    EXECUTION("Execution"),
    SEARCH("Search, for the penalty LAMBDA (A sum |x| + (1 - A)/2 sum x^2)"),
    STUDY("Study"),
    PLAN("Plan"),
    MODEL("Model"),
    PREDICTIONS("Predictions"),
    SQL("SQL"),
    EVALUATION("Evaluation"),
    GENERAL("General"),
    MLLIB("What the stages set to agree with MLlib, and no command offers");

    private final String heading;

    Topic(String heading) {
      this.heading = heading;
    }

    public String heading() {
      return heading;
    }

    Declaration option(Class<?> type, String label) {
      return new Declaration(this, type, label);
    }

    /** A switch, whose flag takes no value. */
    Declaration toggle() {
      return option(boolean.class, "");
    }
  }

  /** The spark.ml stages that have a parameter. An estimator's model has the same, but SEARCH. */
  public enum Stages {
    ALL,
    /** All, and setting the parameter has a DataFrame read as a table of named columns. */
    COLUMNS,
    CLASSIFIER,
    REGRESSOR,
    GENERALIZED,
    SEARCH
  }

  /** The numbers that are allowed. An open end is not among them. */
  public record Range(double low, boolean openLow, double high, boolean openHigh) {
    public static final Range POSITIVE = new Range(0, true, Double.POSITIVE_INFINITY, false);

    public static Range from(double low) {
      return within(low, Double.POSITIVE_INFINITY);
    }

    public static Range within(double low, double high) {
      return new Range(low, false, high, false);
    }

    public boolean holds(double value) {
      return (openLow ? value > low : value >= low) && (openHigh ? value < high : value <= high);
    }

    /** Such as "a whole number from 1 to 27". */
    public String inWords(boolean whole) {
      String start = (whole ? "a whole number " : "a number ") + (openLow ? "above " : "from ");
      if (Double.isFinite(high)) {
        String to = openHigh ? (openLow ? " and below " : " to below ") : " to ";
        return start + text(low) + to + text(high);
      }
      return start + text(low) + (whole || openLow ? "" : " up");
    }

    private static String text(double end) {
      return BigDecimal.valueOf(end).stripTrailingZeros().toPlainString();
    }
  }

  private final Topic topic;
  private final Class<?> type;
  private final String label;
  private @Nullable Range range;
  private @Nullable String defaultValue;
  private boolean required;
  private boolean holdsCommas;
  private @Nullable Stages stages;
  private @Nullable String paramName;
  private @Nullable String method;
  private @Nullable String reason;

  private Declaration(Topic topic, Class<?> type, String label) {
    this.topic = topic;
    this.type = type;
    this.label = label;
  }

  /** Limits the number, or each number of a list. */
  Declaration in(Range allowed) {
    range = allowed;
    return this;
  }

  /** The default, as a user would write it. */
  Declaration byDefault(String text) {
    defaultValue = text;
    return this;
  }

  Declaration required() {
    required = true;
    return this;
  }

  /** Makes each use of the flag one item of the list, so that an item may hold commas. */
  Declaration unsplit() {
    holdsCommas = true;
    return this;
  }

  /** Gives stages a parameter of the same meaning and, in camel case, of the same name. */
  Declaration param(Stages owners) {
    stages = owners;
    return this;
  }

  Declaration param(Stages owners, String name) {
    return param(owners).alias(name);
  }

  /**
   * What the stages' messages call it: the parameter from which they work the setting out, or else
   * a phrase for what takes its place.
   */
  Declaration alias(String name) {
    paramName = name;
    return this;
  }

  /** Names the method of the stages that takes it as an argument, or does its work. */
  Declaration method(String name) {
    method = name;
    return this;
  }

  /** Says in a sentence why some stages, or all, have neither a parameter nor a method for it. */
  Declaration because(String sentence) {
    reason = sentence;
    return this;
  }

  public Topic topic() {
    return topic;
  }

  /** As a stage's setter takes it. A record of options may parse a String further. */
  public Class<?> type() {
    return type;
  }

  /** What the help calls the value; empty for a switch. */
  public String label() {
    return label;
  }

  public @Nullable Range range() {
    return range;
  }

  public @Nullable String defaultValue() {
    return defaultValue;
  }

  public boolean isRequired() {
    return required;
  }

  /** Whether a second use of the flag adds to the first. Otherwise the last one counts. */
  public boolean repeats() {
    return type == String[].class;
  }

  public boolean holdsCommas() {
    return holdsCommas;
  }

  /** Null if no parameter stands for the setting as it is. */
  public @Nullable Stages stages() {
    return stages;
  }

  public @Nullable String method() {
    return method;
  }

  public @Nullable String reason() {
    return reason;
  }

  @Nullable String paramName() {
    return paramName;
  }
}
