package dev.stillpoint;

import static dev.stillpoint.Declaration.Stages.ALL;
import static dev.stillpoint.Declaration.Stages.CLASSIFIER;
import static dev.stillpoint.Declaration.Stages.COLUMNS;
import static dev.stillpoint.Declaration.Stages.GENERALIZED;
import static dev.stillpoint.Declaration.Stages.SEARCH;

import dev.stillpoint.Declaration.Range;
import dev.stillpoint.Declaration.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a user can set. Each constant is the one declaration of an option. Its flag and help, its
 * key in configuration files, its range check, its spark.ml parameter and its Python keyword follow
 * from it.
 *
 * <p>To add an option, declare it here, and give a record of {@link Options} a component of the
 * same name, from which the code reads it. Then run {@code mvn test -Dtest=GeneratedFilesTest
 * -Dregenerate}, which rewrites the stages' methods in Java and Python, conf/defaults.conf, and the
 * tables of docs/command-line.md.
 *
 * <p>A message mentions a setting like any other value, as in {@code "Lower " + Setting.STEP_SIZE +
 * "."}, and each front then {@link #spell}s it in its own way. Text that passes no front reads
 * "Lower `step-size`." A value follows its mention after a space, as on a command line: a number,
 * one of the {@link #choices}, or text in single quotes.
 */
@SuppressWarnings("ImmutableEnumChecker") // Only this file can change a declaration.
public enum Setting {
  OUT(
      Topic.OUTPUT.option(String.class, "DIR").required().alias("checkpointDir"),
      "The folder for the results."),
  OVERWRITE(
      Topic.OUTPUT.toggle(),
      "Replace a finished run in DIR once this one has succeeded, an unfinished one at once."),
  CHECKPOINT_EVERY(
      Topic.OUTPUT.option(String.class, "DURATION").byDefault("30s").alias("checkpointSeconds"),
      "Time between checkpoints, such as 500ms or 5m. A stopped run resumes from the last."),

  FORMAT(
      Topic.DATA
          .option(String.class, "NAME")
          .alias("the reader's format")
          .because("Spark's reader makes the DataFrame."),
      "libsvm, csv, tsv, parquet, a source of Spark such as orc, json, delta or iceberg, or table for a name in the catalogue.",
      "taken from the files"),
  READ_OPTION(
      Topic.DATA
          .option(String[].class, "KEY=VALUE")
          .unsplit()
          .alias("the reader's option")
          .because("Spark's reader makes the DataFrame."),
      "An option of Spark's source, such as versionAsOf=3."),
  NO_HEADER(
      Topic.DATA
          .toggle()
          .alias("the reader's option header=False")
          .because("Spark's reader makes the DataFrame."),
      "A CSV file's first row is data, and its columns are c1, c2 and so on."),
  LABEL(
      Topic.DATA.option(String.class, "COLUMN").alias("labelCol"),
      "A table's label column, which the model predicts.",
      "the one named label, target, class or y"),
  LABEL_MAP(
      Topic.DATA.option(String[].class, "FROM=TO").param(COLUMNS), "Read the label FROM as TO."),
  POSITIVE(
      Topic.DATA
          .option(String.class, "LABEL")
          .param(CLASSIFIER, "positiveLabel")
          .because("Only a classifier predicts a class."),
      "The positive class.",
      "the larger number, or the label that means true, or else the class of less weight"),
  WEIGHT(
      Topic.DATA.option(String.class, "COLUMN").alias("weightCol"),
      "A table's column of row weights."),
  OFFSET(
      Topic.DATA.option(String.class, "COLUMN").param(ALL, "offsetCol"),
      "A column that is added to the margin, in training and in scoring."),
  EXPOSURE(
      Topic.DATA
          .option(String.class, "COLUMN")
          .param(GENERALIZED, "exposureCol")
          .because("The other stages have no log link."),
      "A column whose logarithm is added to the margin, such as the years insured. It needs a log link."),
  CLASS_WEIGHT(
      Topic.DATA.option(String.class, "NAME").byDefault("none").param(ALL),
      "{balanced} gives every class the same total weight, and {none} leaves the weights as they are."),
  FEATURES(
      Topic.DATA.option(String[].class, "A,B,...").param(COLUMNS, "featuresCols"),
      "The only columns to use.",
      "all but the label, weight and row ids"),
  EXCLUDE(
      Topic.DATA.option(String[].class, "A,B,...").param(COLUMNS, "excludeCols"),
      "Columns to leave out."),
  CATEGORICAL(
      Topic.DATA.option(String[].class, "A,B,...").param(COLUMNS, "categoricalCols"),
      "Columns of codes: each number, or each exact spelling, gets a feature."),
  TEXT(
      Topic.DATA.option(String[].class, "A,B,...").param(COLUMNS, "textCols"),
      "Columns of prose: each word gets a feature, which is 1 where a cell holds it.",
      "the columns of sentences"),
  NGRAMS(
      Topic.DATA.option(int.class, "N").in(Range.within(0, 5)).param(COLUMNS),
      "In prose, each run of up to N words gets a feature. With 0, only the columns of `text` are prose.",
      "1"),
  REFERENCE(
      Topic.DATA.option(String[].class, "COLUMN=VALUE").param(ALL, "references"),
      "Without a penalty, the value that gets no coefficient. For bins, give a number in the range.",
      "the value of most weight, or of most exposure"),
  CROSS(
      Topic.DATA.option(String[].class, "A:B").param(COLUMNS, "crossCols"),
      "A feature for each pair of values of two text columns; a slope for each value where one is a number; a product where both are."),
  LOG(
      Topic.DATA.option(String[].class, "A,B,...").param(COLUMNS, "logCols"),
      "Take sign(v) ln(1 + |v|) in place of these columns' numbers."),
  BINS(
      Topic.DATA.option(String[].class, "A,B,...:N").param(COLUMNS, "binCols"),
      "A feature for each of N quantile ranges of these columns, and one for missing values."),
  EDGES(
      Topic.DATA.option(String[].class, "COLUMN=A,B,C").unsplit().param(COLUMNS),
      "Bins with these edges. A number on an edge is in the bin that ends there."),
  HASH_BITS(
      Topic.DATA.option(int.class, "BITS").in(Range.within(1, 27)).param(COLUMNS),
      "Hash the values of text columns and crosses into 2^BITS features.",
      "a feature for each value"),
  MISSING(
      Topic.DATA.option(String.class, "NAME").byDefault("mean").param(COLUMNS),
      "{mean} replaces a missing number with its column's mean; {error} refuses any missing value."),
  MISSING_VALUE(
      Topic.DATA.option(String[].class, "TEXT").unsplit().param(COLUMNS),
      "One more spelling of a missing value, such as -999."),
  DATE_FORMAT(
      Topic.DATA.option(String[].class, "COLUMN=PATTERN").unsplit().param(COLUMNS),
      "A java.time pattern, such as dd/MM/yyyy, for dates that can be read in two ways."),
  VALIDATION(
      Topic.DATA.option(String.class, "PATH|FRACTION").param(ALL, "validationFraction"),
      "Rows on which to measure the model: a path, or a fraction of DATA to hold out, such as 0.2."),

  LOSS(
      Topic.OBJECTIVE.option(String.class, "NAME"),
      "{logistic}, {softmax}, {squared}, {hinge}, {squared-hinge} or {huber:WIDTH}; or with a log link {poisson}, {gamma} or {tweedie:P}, for 1 < P < 2; or the name of a class of your own.",
      "logistic, but softmax where train or tune finds three classes or more"),
  L2(
      Topic.OBJECTIVE.option(double.class, "LAMBDA").in(Range.from(0)).alias("regParam"),
      "Add (LAMBDA/2) sum x^2 to the mean loss, where x are the coefficients. {auto} learns a strength for each column, 1/n is one row's worth, and 0 is no penalty.",
      "auto for a linear model with no other penalty; 1/n for sgd and under a projection"),
  STRENGTH(
      Topic.OBJECTIVE.option(String[].class, "COLUMN=S").unsplit().param(ALL, "strengths"),
      "Set a column's penalty, as a summary lists it, in place of learning it. Give one for each column."),
  PENALTY_SCALE(
      Topic.OBJECTIVE.option(String.class, "WHICH").param(ALL),
      "Which features the penalty takes in standard deviations: {none}, {numbers} or {all}.",
      "numbers where the penalty is learnt or a search makes its own grid, and else none"),
  L1(
      Topic.OBJECTIVE.option(double.class, "LAMBDA").in(Range.from(0)).alias("elasticNetParam"),
      "Add LAMBDA sum |x|, the lasso penalty."),
  NONCONVEX(
      Topic.OBJECTIVE.option(double.class, "LAMBDA").in(Range.from(0)).param(ALL),
      "Add LAMBDA sum x^2/(1 + x^2)."),
  NO_INTERCEPT(
      Topic.OBJECTIVE.toggle().alias("fitIntercept=False"),
      "Fit no intercept. The intercept is never penalised or projected."),
  STANDARDIZE(
      Topic.OBJECTIVE.toggle().alias("standardization"),
      "Put the penalty on unit-variance features. Coefficients stay in the original scale."),
  PROJECT(
      Topic.OBJECTIVE.option(String.class, "SET").param(ALL),
      "Keep the weights in {l2-ball:R}, {l1-ball:R}, {box:LOW:HIGH} or {simplex:R}."),
  BOUND(
      Topic.OBJECTIVE.option(String[].class, "FEATURE=LOW:HIGH").param(ALL, "bounds"),
      "Keep a coefficient, or all of a text column's, within limits. LOW or HIGH may be empty."),
  PRIOR(
      Topic.OBJECTIVE.option(String.class, "DIR").param(ALL),
      "Pull each coefficient towards an earlier run's model, as strongly as its data held it."),
  FORGET(
      Topic.OBJECTIVE.option(double.class, "F").in(Range.within(0, 1)).param(ALL),
      "Weaken the pull of `prior` by this share, from 0 to 1.",
      "0"),

  HIDDEN(
      Topic.NETWORK.option(int[].class, "N,N").in(Range.within(1, 16_384)).param(ALL),
      "The widths of the hidden layers, such as 32 or 32,16.",
      "none, a linear model"),
  ACTIVATION(
      Topic.NETWORK.option(String.class, "NAME").param(ALL),
      "{tanh}, {softplus}, {relu} or {identity}.",
      "tanh"),
  RESCALE(
      Topic.NETWORK.toggle().param(ALL),
      "Take the steps as if features and labels had size 1; the objective stays the same.",
      "on where they are far from it, unless `step-size` or `init` is about the weights as given"),

  METHOD(
      Topic.METHOD.option(String.class, "NAME").byDefault("auto").param(ALL),
      "{svrg}, {lbfgs}, {sgd}, {adam}, {adagrad} or {auto}, which takes sgd if the objective is not convex or an option of sgd is given, and else lbfgs or, in some cases, svrg."),
  BATCH_SIZE(
      Topic.METHOD.option(String.class, "N|all").param(ALL),
      "Rows per step; {all} is gradient descent.",
      "from the data"),
  INIT(
      Topic.METHOD.option(String.class, "START").param(ALL),
      "Where to start: {zero}, {normal:SIGMA}, {constant:V}, or the folder of an earlier run or model.",
      "zero for a linear model, random for a network"),
  SEED(Topic.METHOD.option(long.class, "N").byDefault("0").param(ALL), "Fixes every random draw."),

  STEP_SIZE(
      Topic.SGD.option(double.class, "ETA").in(Range.POSITIVE).param(ALL),
      "The step size.",
      "from the data's constants"),
  MOMENTUM(
      Topic.SGD.option(double.class, "B").in(new Range(0, false, 1, true)).param(ALL),
      "Step along v, which each batch's gradient g changes to B v + g.",
      "0"),
  NESTEROV(Topic.SGD.toggle().param(ALL), "Nesterov's form of momentum, by default with B = 0.9."),
  STEP_RULE(
      Topic.SGD.option(String.class, "CLASS").param(ALL),
      "A step rule of your own, by the name of its class."),
  CLIP(
      Topic.SGD.option(double.class, "C").in(Range.POSITIVE).param(ALL),
      "Scale a batch's gradient down to the length C if it is longer."),
  LOCAL_STEPS(
      Topic.SGD.option(int.class, "H").in(Range.within(1, 1_000_000)).param(ALL),
      "In each step, every partition takes H steps on its own rows, and their results are averaged.",
      "1"),
  SCHEDULE(
      Topic.SGD.option(String.class, "NAME").param(ALL),
      "How the step size changes: {constant}, {linear}, {inverse-sqrt}, {inverse-time}, {slow-inverse-time}, {pl}, or {backtracking} with `batch-size` all.",
      "constant, but linear for a network or adam with no `step-size`"),
  SAMPLING(
      Topic.SGD.option(String.class, "NAME").param(ALL),
      "How batches are drawn: {with-replacement}, {without-replacement}, {bernoulli}, {importance}, or {reshuffle} for a new order in each epoch.",
      "with-replacement"),
  COMPRESS(
      Topic.SGD.option(String.class, "NAME").param(ALL),
      "Each partition sends K random entries of its gradient ({rand-k:K}), or all, rounded at random to S levels ({dither:S}).",
      "none"),
  ITERATE(
      Topic.SGD.option(String.class, "NAME").param(ALL),
      "Which point to return: {last}, {average}, {tail-average}, {weighted-average}, {best} or {best-validation}.",
      "best-validation with `patience`; tail-average for a convex objective with noisy steps; else last"),
  EPSILON(
      Topic.SGD.option(double.class, "E").in(Range.POSITIVE).param(ALL, "targetEpsilon"),
      "The target for min E|grad f|. KR23's plan for it sets the step size and the steps, unless those are given."),
  LOWER_BOUND(
      Topic.SGD.option(double.class, "F").in(Range.from(0)).param(ALL),
      "Your own lower bound on the objective f, which tightens KR23's bound. It is taken on trust.",
      "0"),
  PL_CONSTANT(
      Topic.SGD.option(double.class, "M").in(Range.POSITIVE).param(ALL),
      "Your own M in the PL condition |grad f|^2 >= 2 M (f - f*), taken on trust.",
      "from `l2`, with `no-intercept`"),

  STEPS(
      Topic.STOPPING.option(long.class, "N").in(Range.from(0)).param(ALL), "The budget in steps."),
  EPOCHS(
      Topic.STOPPING.option(double.class, "N").in(Range.POSITIVE).alias("maxIter"),
      "The budget in epochs, each of which draws as many rows as the data has. With no budget, sgd picks one."),
  TOLERANCE(
      Topic.STOPPING.option(double.class, "T").in(Range.POSITIVE).param(ALL),
      "Stop when the exact gradient norm (or gradient mapping) is at most T."),
  GAP(
      Topic.STOPPING.option(double.class, "G").in(Range.POSITIVE).param(ALL),
      "Stop when the objective f is near its minimum f*: the bound on (f - f*)/f is at most G.",
      "1e-6, or 1e-3 for hinge; none for sgd, or with a budget or tolerance"),
  PATIENCE(
      Topic.STOPPING.option(int.class, "N").in(Range.from(1)).param(ALL),
      "Stop after N measurements without a lower validation loss."),
  MEASURE_EVERY(
      Topic.STOPPING.option(long.class, "STEPS").in(Range.from(1)).param(ALL),
      "Steps between sgd's exact measurements of the objective and its gradient.",
      "spaced by the work done"),

  STANDARD_ERRORS(
      Topic.INFERENCE.option(String.class, "KIND"),
      "{model}, {robust} or {cluster:COLUMN}. Adds errors, p-values and 95% intervals to the coefficients, and lifts the default penalty."),
  WEIGHT_KIND(
      Topic.INFERENCE.option(String.class, "KIND").param(ALL),
      "{frequency}: a weight counts observations. {variance}: a row is one observation, more precise the heavier it is.",
      "frequency if all weights are whole numbers"),

  CURVATURE(
      Topic.DIAGNOSTICS.toggle().param(ALL),
      "Estimate the Hessian's extreme eigenvalues at each measurement, and say whether the end is a minimum or a saddle."),

  PARTITIONS(
      Topic.EXECUTION
          .option(int.class, "N")
          .in(Range.within(1, 100_000))
          .param(ALL, "numPartitions"),
      "How many partitions the rows are cached in. The same number gives the same bits.",
      "about one for each task slot"),
  ENGINE(
      Topic.EXECUTION.option(String.class, "NAME").byDefault("auto").param(ALL),
      "{resident} keeps tasks running between rounds, {jobs} starts a Spark job for each round, and {auto} is resident where possible. The result is the same."),

  L1_RATIO(
      Topic.SEARCH
          .option(double[].class, "A,...")
          .in(Range.within(0, 1))
          .byDefault("0")
          .param(SEARCH, "elasticNetParams"),
      "The shares of L1 to try: 0 is ridge, 1 is lasso."),
  LAMBDA(
      Topic.SEARCH
          .option(double[].class, "LAMBDA,...")
          .in(Range.from(0))
          .param(SEARCH, "regParams"),
      "The strengths to try, all of them.",
      "from the data"),
  LAMBDAS(
      Topic.SEARCH.option(int.class, "N").in(Range.within(2, 1000)).param(SEARCH, "numRegParams"),
      "How many strengths to choose from the data instead. The search may stop sooner or go further.",
      "three for each power of ten, and at least 20"),
  FOLDS(
      Topic.SEARCH.option(int.class, "K").in(Range.within(2, 1000)).param(SEARCH, "numFolds"),
      "Random folds, with every class in each.",
      "5"),
  FOLD_COLUMN(
      Topic.SEARCH.option(String.class, "COLUMN").param(SEARCH, "foldCol"),
      "Each value of this column is a fold."),
  GROUP(
      Topic.SEARCH.option(String.class, "COLUMN").param(SEARCH, "groupCol"),
      "Rows that share a value of this column share a fold."),
  METRIC(
      Topic.SEARCH.option(String.class, "NAME").byDefault("loss").param(SEARCH, "metricName"),
      "What to choose by: {loss}, {log-loss}, {accuracy}, {auc}, {average-precision}, {rmse}, {r2}, {mae} or {deviance}."),
  SELECT(
      Topic.SEARCH.option(String.class, "NAME").byDefault("best").param(SEARCH, "selection"),
      "{best}, or {one-se}: the strongest penalty within one standard error of the best."),

  REPLICAS(
      Topic.STUDY
          .option(int.class, "N")
          .in(Range.within(1, 100_000))
          .byDefault("32")
          .method("study"),
      "Independent runs. A random start is drawn for each."),

  SCORE(
      Topic.STUDY.option(String.class, "NAME").method("study"),
      "What to rank the runs by: {gradient-norm}, {weighted}, {objective} or {validation-loss}.",
      "gradient-norm, but objective for the hinge, L1, bounds and projections"),
  TARGET_GAP(
      Topic.PLAN.option(double.class, "G").in(Range.POSITIVE).method("plan"),
      "For a convex or PL objective, also plan for E f - f* <= G.",
      "the value of `epsilon`"),
  RADIUS(
      Topic.PLAN.option(double.class, "R").in(Range.POSITIVE).method("plan"),
      "Your own bound on the distance from the start to the optimum, for the convex guarantees.",
      "from `l2` or `project`, with `no-intercept`"),

  MODEL(
      Topic.MODEL.option(String.class, "DIR").required().method("load"),
      "A run's folder, or its model/."),
  THRESHOLD(
      Topic.MODEL.option(double.class, "T").because("Only a classifier predicts a class."),
      "Of two classes, predict the positive one where its probability is above T.",
      "0.5. For the hinge losses T is a margin, by default 0"),

  KEEP(
      Topic.PREDICTIONS.option(String[].class, "A,B,...").because("transform keeps every column."),
      "Columns of DATA to copy beside the predictions."),
  EXPLAIN(
      Topic.PREDICTIONS.option(int.class, "N").in(Range.within(1, 1000)).alias("numReasons"),
      "Add each row's N largest contributions to its score, against the average training row."),

  DIALECT(
      Topic.SQL.option(String.class, "NAME").method("toSql"),
      "{spark}, {duckdb} or {postgresql}.",
      "spark"),
  TABLE(
      Topic.SQL.option(String.class, "NAME").method("toSql"),
      "The table or view to select from, perhaps after its schema and a dot.",
      "data"),

  NO_WEIGHT(
      Topic.EVALUATION.toggle().alias("weightCol=\"\""),
      "Count every row once, even if the training rows had weights."),
  REPORT(
      Topic.EVALUATION.option(String.class, "FILE").method("evaluate"),
      "Also write a page with curves and tables, such as report.html."),

  CONFIG(
      Topic.GENERAL
          .option(String[].class, "FILE")
          .unsplit()
          .because("A program sets the parameters, and save keeps them."),
      "A local HOCON file that holds any of these options, without the dashes. Flags win."),
  JSON(
      Topic.GENERAL
          .toggle()
          .alias("the summary's result")
          .because("A stage prints nothing, and returns its results."),
      "Print the result on standard output as one JSON object."),
  MASTER(
      Topic.GENERAL.option(String.class, "URL").because("The SparkSession has the master."),
      "Spark's master.",
      "local[*], unless spark-submit set one"),
  CONF(
      Topic.GENERAL
          .option(String[].class, "KEY=VALUE")
          .unsplit()
          .alias("the Spark property")
          .because("The SparkSession has the properties."),
      "A Spark property."),
  VERBOSE(
      Topic.GENERAL.toggle().because("The program that runs a stage has its own log."),
      "Show Spark's log, and the stack trace of a failure."),

  DROP_CONSTANTS(Topic.MLLIB.toggle(), "Give a constant feature the coefficient 0."),
  L2_RULE(
      Topic.MLLIB.option(String.class, "RULE"),
      "Whether a penalty that is not given must be learnt, or fixed at 1/n."),
  RELIABILITY_WEIGHTS(
      Topic.MLLIB.toggle(),
      "Take weights as MLlib does: in a feature's standard deviation, and in the model's own standard errors unless their kind is given."),
  FORMAT_TWO_REFERENCES(
      Topic.MLLIB.toggle(),
      "Choose references as a run that began under format 2 did: the lowest range, and the value of most weight whatever its exposure."),
  MAX_ITER(
      Topic.MLLIB.option(int.class, "N"),
      "The most epochs of a method other than sgd. Unlike a budget, it leaves the default gap in force.");

  /** Unicode's invisible separator, which tells a mention from a column or file of that name. */
  private static final String MARK = "\u2063";

  /** Its group is the key. */
  public static final Pattern MENTION = Pattern.compile(MARK + "`([a-z0-9-]+)`");

  private static final Pattern CHOICE = Pattern.compile("\\{(.+?)}");
  private static final Map<String, Setting> BY_NAME = new HashMap<>();

  static {
    for (Setting setting : values()) {
      BY_NAME.put(setting.key(), setting);
      BY_NAME.put(setting.camelCase, setting);
    }
  }

  private final String camelCase =
      Pattern.compile("-(.)")
          .matcher(key())
          .replaceAll(next -> next.group(1).toUpperCase(Locale.ROOT));

  private final Declaration declaration;
  private final String meaning;
  private final @Nullable String defaultText;

  Setting(Declaration declaration, String meaning) {
    this(declaration, meaning, declaration.defaultValue());
  }

  /**
   * Both texts may mention another setting by its key in backticks. The meaning has the words that
   * the setting takes in braces.
   *
   * @param defaultText what happens where it is not set, if the code that uses it decides that
   */
  Setting(Declaration declaration, String meaning, @Nullable String defaultText) {
    this.declaration = declaration;
    this.meaning = withMentions(meaning);
    this.defaultText = defaultText == null ? null : withMentions(defaultText);
  }

  private static String withMentions(String text) {
    return text.replaceAll("`[a-z0-9-]+`", MARK + "$0");
  }

  public Declaration declaration() {
    return declaration;
  }

  /** Sentences on what it does, for a front to {@link #spell}. */
  public String meaning() {
    return CHOICE.matcher(meaning).replaceAll("$1");
  }

  /** The words that it takes, such as {@code hinge} and {@code huber:WIDTH}. */
  public List<String> choices() {
    return CHOICE.matcher(meaning).results().map(found -> found.group(1)).toList();
  }

  /** Its default value, or a phrase on what happens without it. */
  public Optional<String> defaultText() {
    return Optional.ofNullable(defaultText);
  }

  /** Its meaning and its default. */
  public String help() {
    return help("");
  }

  /** The same with each of the {@link #choices} between two of this quote. */
  public String help(String quote) {
    return CHOICE.matcher(meaning).replaceAll(quote + "$1" + quote)
        + defaultText()
            .map(
                text ->
                    " Default: " + (choices().contains(text) ? quote + text + quote : text) + ".")
            .orElse("");
  }

  /** Its name in the spark.ml stages. */
  public String paramName() {
    return Objects.requireNonNullElse(declaration.paramName(), camelCase);
  }

  /** Its name in configuration files and summaries, such as {@code step-size}. */
  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Its name in Java, such as {@code stepSize}. */
  public String camelCase() {
    return camelCase;
  }

  /** The setting with this {@link #key} or {@link #camelCase} name. */
  public static Optional<Setting> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name));
  }

  /** The mention of the setting with this {@link #key}, which another release may have stored. */
  public static String mention(String key) {
    return MARK + "`" + key + "`";
  }

  /** Puts a front's own word in place of each mention, and leaves all other text as it is. */
  public static String spell(String text, Function<Setting, String> word) {
    return MENTION
        .matcher(text)
        .replaceAll(
            found -> {
              Setting setting = BY_NAME.get(found.group(1));
              return Matcher.quoteReplacement(
                  setting == null ? plain(found.group()) : word.apply(setting));
            });
  }

  /** The text for a reader who came through no front. */
  public static String plain(String text) {
    return MENTION.matcher(text).replaceAll("`$1`");
  }

  /** A mention, for use in a sentence. */
  @Override
  public String toString() {
    return mention(key());
  }
}
