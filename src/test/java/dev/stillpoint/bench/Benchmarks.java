package dev.stillpoint.bench;

import static dev.stillpoint.bench.Timing.print;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of the benchmarks. */
@Command(
    name = "benchmark",
    subcommands = TuneBenchmark.class,
    scope = CommandLine.ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    showDefaultValues = true)
public final class Benchmarks {
  /** The options that most benchmarks share. */
  static final class Common {
    @Parameters(
        paramLabel = "DATA",
        defaultValue = "clicks:2000000",
        description = "A two-class LIBSVM file, or synthetic clicks:ROWS or dense:ROWS.")
    String workload;

    @Option(names = "--master", defaultValue = "local[2]", description = "Spark's master.")
    String master;

    @Option(names = "--l2", defaultValue = "1e-4", description = "The penalty.")
    double l2;

    Setting setting() {
      return new Setting(master, workload, l2);
    }
  }

  public static void main(String[] words) {
    System.exit(new CommandLine(new Benchmarks()).execute(words));
  }

  @Command(description = "The time of an sgd step, beside MLlib's GradientDescent.")
  void steps(
      @Mixin Common common, @Option(names = "--batch-size", defaultValue = "256") long batchSize)
      throws IOException {
    StepBenchmark.besideMllib(common.setting(), batchSize);
  }

  @Command(description = "The passes and the time to a proven optimum on tables of real shapes.")
  void passes(
      @Parameters(
              paramLabel = "CASE",
              arity = "0..*",
              description =
                  "A case, a shape such as embed:20000:512, or a file. The default is every case.")
          List<String> cases,
      @Option(names = "--master", defaultValue = "local[2]") String master,
      @Option(names = "--runs", defaultValue = "3") int runs,
      @Option(names = "--with", split = " ", description = "More options for the command.")
          List<String> options)
      throws IOException {
    PassesBenchmark.run(
        new Setting(master, "", 0),
        cases == null ? List.of() : cases,
        runs,
        options == null ? List.of() : options);
  }

  @Command(name = "penalty", description = "The gain and the cost of learning the penalty.")
  void penalty(
      @Option(names = "--rows", split = ",", defaultValue = "500000,2000000,10000000")
          List<Integer> rows,
      @Option(names = "--master", defaultValue = "local[2]") String master)
      throws IOException {
    PenaltyBenchmark.run(new Setting(master, "", 0), rows);
  }

  @Command(name = "step-scaling", description = "An sgd step on ten times the rows or features.")
  void stepScaling(
      @Mixin Common common, @Option(names = "--batch-size", defaultValue = "256") long batchSize)
      throws IOException {
    StepBenchmark.onMoreData(common.setting(), batchSize);
  }

  @Command(description = "A step of each rule on wide, sparse data.")
  void rules(
      @Mixin Common common, @Option(names = "--batch-size", defaultValue = "256") long batchSize)
      throws IOException {
    StepBenchmark.withRules(common.setting(), batchSize);
  }

  @Command(description = "The time of sgd to a gradient norm, with and without compression.")
  void compression(
      @Mixin Common common,
      @Option(names = "--batch-size", defaultValue = "8192") long batchSize,
      @Option(names = "--compress", defaultValue = "dither:511") String compression,
      @Option(names = "--epsilon", defaultValue = "0.03") double epsilon)
      throws IOException {
    StepBenchmark.withCompression(common.setting(), batchSize, compression, epsilon);
  }

  @Command(
      name = "local-steps",
      description = "The time of sgd to a gradient norm, with and without local steps.")
  void localSteps(
      @Mixin Common common,
      @Option(names = "--local-steps", defaultValue = "32") int localSteps,
      @Option(names = "--epsilon", defaultValue = "0.003") double epsilon)
      throws IOException {
    StepBenchmark.withLocalSteps(common.setting(), localSteps, epsilon);
  }

  @Command(description = "A step of our GradientDescent, beside MLlib's, with MLlib's Gradient.")
  void gradients(
      @Mixin Common common, @Option(names = "--batch-size", defaultValue = "256") long batchSize)
      throws IOException {
    GradientBenchmark.besideMllib(common.setting(), batchSize);
  }

  @Command(description = "A step of 32 replicas, beside a step of one.")
  void replicas(@Mixin Common common) throws IOException {
    StepBenchmark.withReplicas(common.setting());
  }

  @Command(description = "The time to gaps of 1e-3 and 1e-6, beside MLlib's L-BFGS solvers.")
  void optimum(
      @Mixin Common common,
      @Option(names = "--peer-seconds", defaultValue = "60") double peerSeconds)
      throws IOException {
    OptimumBenchmark.besideMllib(common.setting(), peerSeconds);
  }

  @Command(
      description = "The time to the default gap under L1, a box or other losses, beside MLlib.")
  void objectives(
      @Parameters(
              paramLabel = "DATA OBJECTIVE",
              arity = "2..*",
              description =
                  "Workloads, each followed by objectives such as hinge,l2=1e-5 or"
                      + " logistic,l1=1e-5,box=1.")
          List<String> words,
      @Option(names = "--master", defaultValue = "local[2]") String master,
      @Option(names = "--peer-seconds", defaultValue = "60") double peerSeconds)
      throws IOException {
    ObjectivesBenchmark.run(master, words, peerSeconds);
  }

  @Command(description = "Whole processes under an objective, beside LIBLINEAR.")
  void liblinear(
      @Mixin Common common, @Option(names = "--objective", required = true) String objective)
      throws IOException {
    ProcessBenchmark.besideLiblinear(common.setting(), Objective.parse(objective));
  }

  @Command(description = "Training on one core and two, and on a tenth of synthetic rows.")
  void scaling(@Mixin Common common) throws IOException {
    OptimumBenchmark.onMoreCoresAndRows(common.setting());
  }

  @Command(description = "An exact pass and its bytes through the driver, beside MLlib's.")
  void pass(@Mixin Common common) throws IOException {
    PassBenchmark.besideMllib(common.setting());
  }

  @Command(name = "driver-bytes", description = "Bytes through the driver with 2 and 8 executors.")
  void driverBytes(@Mixin Common common) throws IOException {
    PassBenchmark.onMoreExecutors(common.setting());
  }

  @Command(description = "Training on two executor processes, beside local mode.")
  void executors(@Mixin Common common) throws IOException {
    PassBenchmark.besideLocalMode(common.setting());
  }

  @Command(description = "Whole processes, beside MLlib, LIBLINEAR and Vowpal Wabbit.")
  void processes(
      @Mixin Common common,
      @Option(
              names = "--vw",
              defaultValue = "",
              description = "The command that starts Vowpal Wabbit.")
          String vw)
      throws IOException {
    ProcessBenchmark.run(common.setting(), vw);
  }

  @Command(description = "From a table of clicks:ROWS to a model, beside MLlib's pipeline.")
  void tables(
      @Mixin Common common,
      @Option(names = "--one-hot", description = "A feature for each value, and no hashing.")
          boolean oneHot,
      @Option(names = "--iterations", defaultValue = "0", description = "MLlib's; 0 finds them.")
          int iterations,
      @Option(names = "--once", description = "Time each process once.") boolean once)
      throws IOException {
    new TableBenchmark(common.setting(), !oneHot).run(iterations, once);
  }

  @Command(
      description =
          "A fit with standard errors, beside MLlib's GeneralizedLinearRegression and glum.")
  void errors(
      @Mixin Common common,
      @Option(names = "--rows", defaultValue = "1000000") long rows,
      @Option(names = "--features", defaultValue = "200") int features,
      @Option(names = "--family", split = ",", defaultValue = "binomial,poisson")
          List<String> families,
      @Option(names = "--python", defaultValue = "", description = "A Python that has glum.")
          String python)
      throws IOException {
    InferenceBenchmark.besideMllib(common.setting(), rows, features, families, python);
  }

  @Command(name = "wide-errors", description = "Standard errors of many sparse features.")
  void wideErrors(
      @Mixin Common common,
      @Option(names = "--rows", defaultValue = "200000") long rows,
      @Option(names = "--features", defaultValue = "10000") int features,
      @Option(names = "--kind", defaultValue = "model") String kind)
      throws IOException {
    InferenceBenchmark.wide(common.setting(), rows, features, kind);
  }

  @Command(description = "A chain of priors over ten days, beside a fit to all of them.")
  void days(
      @Mixin Common common,
      @Option(names = "--ridge", defaultValue = "1", description = "The penalty times the rows.")
          double ridge)
      throws IOException {
    PriorBenchmark.run(common.setting(), ridge);
  }

  @Command(name = "used-jvms", description = "A dense fit in JVMs that first ran other work.")
  void usedJvms(@Option(names = "--jvms", defaultValue = "20") int jvms) throws IOException {
    UsedJvmBenchmark.run(jvms);
  }

  @Command(description = "JMH benchmarks of the kernels and the parser.")
  void kernels() throws RunnerException {
    Map<String, Double> times = new HashMap<>();
    for (RunResult result : new Runner(new OptionsBuilder().build()).run()) {
      times.put(result.getPrimaryResult().getLabel(), result.getPrimaryResult().getScore());
    }
    for (String sum : new String[] {"plainSum", "simdSum"}) {
      print(
          "A full pass runs at the speed of %s times %s",
          sum, Timing.atLeast(times.get(sum) / times.get("fullPass"), 0.6));
    }
  }
}
