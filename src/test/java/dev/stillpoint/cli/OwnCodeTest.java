package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.example.Own;
import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.TestSpark;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.objective.NamedLoss;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.commons.math3.stat.regression.OLSMultipleLinearRegression;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A user's loss and step rule, named on the command line. */
class OwnCodeTest {
  private static final String CLASSES = "examples/quickstart.libsvm";

  /** The label, three features and a 1. A tenth of the labels are far too high. */
  private static final double[][] ROWS = new double[500][];

  /** The label, a feature and an offset. */
  private static final double[][] SHIFTED = {
    {0, 1, 0.5}, {1, 2, 0}, {0, 2, -1}, {1, 4, 0.25}, {1, 1, 0}
  };

  private static Path outliers;

  @TempDir Path temp;

  @BeforeAll
  static void writeRows(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < ROWS.length; i++) {
      double[] a = random.doubles(3, -2, 2).toArray();
      double y = 2 * a[0] - 3 * a[1] + a[2] + 4 + random.nextGaussian() / 2;
      ROWS[i] = new double[] {y + (i % 10 == 0 ? 30 : 0), a[0], a[1], a[2], 1};
    }
    outliers =
        Files.write(
            folder.resolve("outliers.libsvm"),
            Stream.of(ROWS).map(r -> r[0] + " 1:" + r[1] + " 2:" + r[2] + " 3:" + r[3]).toList());
  }

  private CliRun train(Object data, String out, String arguments) {
    return CliRun.of("train", data, "--out", temp.resolve(out), words(arguments));
  }

  /** In which ~ stands for the class that holds the tests' losses and rules. */
  private static List<String> words(String arguments) {
    return List.of(arguments.replace("~", "com.example.Own.").split(" "));
  }

  private double[] parameters(String out) throws IOException {
    return Model.load(temp.resolve(out)).parameters();
  }

  private static double residual(double[] row, double[] x) {
    return row[1] * x[0] + row[2] * x[1] + row[3] * x[2] + x[3] - row[0];
  }

  private static double cauchy(double[] x) {
    return Stream.of(ROWS).mapToDouble(row -> Math.log1p(Math.pow(residual(row, x), 2))).sum()
        / ROWS.length;
  }

  /** By reweighted least squares, from the weights that made the rows. */
  private static double cauchyOptimum() {
    double[] x = {2, -3, 1, 4};
    for (int round = 0; round < 100; round++) {
      double[][] features = new double[ROWS.length][];
      double[] labels = new double[ROWS.length];
      for (int i = 0; i < ROWS.length; i++) {
        double root = 1 / Math.hypot(1, residual(ROWS[i], x));
        features[i] = Arrays.stream(ROWS[i], 1, 5).map(value -> root * value).toArray();
        labels[i] = root * ROWS[i][0];
      }
      var squares = new OLSMultipleLinearRegression();
      squares.setNoIntercept(true);
      squares.newSampleData(labels, features);
      x = squares.estimateRegressionParameters();
    }
    return cauchy(x);
  }

  @ParameterizedTest
  @CsvSource({
    "com.example.Cauchy, does not declare that it is convex",
    "~Bare, declares no bound on its curvature"
  })
  void aCauchyLossReachesItsOptimumAndClaimsNoProof(String loss, String reason) throws IOException {
    CliRun run = train(outliers, "run", "--l2 0 --loss " + loss).endsWith(0);
    assertThat(run.err())
        .contains("Only sgd applies, and no optimum can be proven, since the loss " + reason + ".");
    assertThat(run.out())
        .contains("Spent its budget of 5,000 steps, at a gradient norm of")
        .doesNotContain("prov", "gap");
    assertThat(cauchy(parameters("run"))).isCloseTo(cauchyOptimum(), within(1e-3));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--loss com.example.Cauchy | Bound on min E",
        "--loss ~Bare | none, since the loss declares no bound on its curvature",
        "--loss ~Bottomless | none, since the loss does not declare that it is never negative",
        "--loss ~Quantile:0.3 | none, since the loss declares no bound on its curvature",
        "--loss squared --step-rule ~Momentum:0 | none, since the theory covers plain sgd"
      })
  void aBoundNeedsItsDeclarations(String arguments, String sentence) {
    CliRun run = train(outliers, "run", arguments + " --step-size 0.01 --steps 50").endsWith(0);
    assertThat(run.out()).contains(sentence).doesNotContain("prov");
  }

  @Test
  void aPlanAndAStudyTakeNoConvexityForGranted() {
    String cauchy = "--loss com.example.Cauchy --l2 0.1 --no-intercept";
    assertThat(CliRun.of("plan", outliers, words(cauchy + " --epsilon 1")).endsWith(0).out())
        .contains("does not declare that it is convex")
        .doesNotContain("--schedule pl");
    for (String loss : List.of(cauchy, "--loss ~Quantile:0.5 --l2 0.1 --no-intercept")) {
      String arguments = loss + " --overwrite --replicas 2 --steps 20 --method sgd,adam";
      CliRun.of(
              "study", outliers, "--out", temp, words(arguments + " --step-rule com.example.Sign"))
          .endsWith(0);
    }
  }

  @Test
  void aLossWithACornerFindsItsQuantile() throws IOException {
    train(outliers, "run", "--l2 0 --loss ~Quantile:0.3").endsWith(0);
    double[] x = parameters("run");
    double above = Stream.of(ROWS).filter(row -> residual(row, x) > 0).count() / 500.0;
    assertThat(above).isCloseTo(0.3, within(0.03));
  }

  @ParameterizedTest
  @CsvSource({
    "--loss ~Logistic, --loss logistic, --method sgd --step-size 0.5 --sampling importance",
    "--loss ~Logistic, --loss logistic, --hidden 3 --step-size 0.1",
    "--step-rule ~Momentum:0, --method sgd, --l2 0.01",
    "--step-rule ~Momentum:0, --method sgd, --l1 0.01 --project l2-ball:1",
    "--step-rule ~Momentum:0.9, --momentum 0.9, --step-size 0.05 --schedule linear",
    "--step-rule ~Adam, --method adam, --step-size 0.01 --hidden 3"
  })
  void takesTheStepsOfItsBuiltInTwin(String own, String builtIn, String both) throws IOException {
    train(CLASSES, "own", own + " --steps 200 " + both).endsWith(0);
    train(CLASSES, "twin", builtIn + " --steps 200 " + both).endsWith(0);
    assertThat(parameters("own")).containsExactly(parameters("twin"), within(1e-9));
  }

  @Test
  void aRuleAndALossTakeTheStepsOfANaiveLoop() throws IOException {
    String arguments = " --l2 0.1 --batch-size all --steps 30 --step-size 0.05";
    train(outliers, "run", "--loss com.example.Cauchy:2 --step-rule ~Momentum:0.5" + arguments)
        .endsWith(0);
    double[] x = new double[4];
    double[] velocity = new double[4];
    for (int step = 0; step < 30; step++) {
      double[] gradient = {0.1 * x[0], 0.1 * x[1], 0.1 * x[2], 0};
      for (double[] row : ROWS) {
        double r = residual(row, x);
        Arrays.setAll(gradient, j -> gradient[j] + 2 * r / (4 + r * r) * row[j + 1] / ROWS.length);
      }
      Arrays.setAll(velocity, j -> 0.5 * velocity[j] + gradient[j]);
      Arrays.setAll(x, j -> x[j] - 0.05 * velocity[j]);
    }
    assertThat(parameters("run")).containsExactly(x, within(1e-12));
  }

  @ParameterizedTest
  @CsvSource({
    "~Logistic, logistic, --l2 1e-4 --method lbfgs",
    "~Logistic, logistic, --l1 0.01 --method svrg",
    "~Huber:0.1, huber:0.1, --l2 1e-3",
    "~Squared:1:0:1, squared, --l1 0.5"
  })
  void aConvexLossIsProvenAtItsTwinsOptimum(String own, String builtIn, String both) {
    Object data = builtIn.equals("logistic") ? CLASSES : outliers;
    JsonNode found = train(data, "own", both + " --json --loss " + own).endsWith(0).json();
    double optimum =
        train(data, "twin", both + " --json --gap 1e-12 --loss " + builtIn)
            .endsWith(0)
            .json()
            .path("objective")
            .asDouble();
    assertThat(found.path("gapProven").asBoolean()).isTrue();
    assertThat(1 - optimum / found.path("objective").asDouble())
        .isBetween(-1e-11, found.path("gap").asDouble() + 1e-14)
        .isLessThan(1e-6);
  }

  private static double accuracy(Model model) {
    double[] x = model.parameters();
    return Stream.of(SHIFTED).filter(r -> (x[0] * r[1] + x[1] + r[2] > 0) == (r[0] == 1)).count()
        / (double) SHIFTED.length;
  }

  /** The model names a class that would tell if it were so much as initialised. */
  @Test
  void aModelScoresWithoutTheClassThatItNames() throws IOException {
    Path rows =
        Files.writeString(
            temp.resolve("rows.csv"),
            Stream.of(SHIFTED)
                .map(r -> r[0] + "," + r[1] + "," + r[2])
                .collect(Collectors.joining("\n", "label,x,shift\n", "\n")));
    train(rows, "run", "--loss ~Logistic --l2 0.1 --offset shift").endsWith(0);
    Model fitted = Model.load(temp.resolve("run"));
    var loss = new NamedLoss(Own.Bystander.class.getName(), Losses.LOGISTIC.target());
    Storage.write(
        new Model(
            fitted.architecture().withLoss(loss),
            fitted.parameters(),
            fitted.mapping(),
            fitted.labels(),
            fitted.provenance(),
            fitted.offsets(),
            null),
        new org.apache.hadoop.fs.Path(temp.resolve("other").toUri()),
        new Configuration());
    JsonNode quality =
        CliRun.of("evaluate", rows, "--model", temp.resolve("other"), "--json").endsWith(0).json();
    assertThat(quality.path("accuracy").asDouble()).isEqualTo(accuracy(fitted));
    CliRun.of("predict", rows, "--model", temp.resolve("other"), "--out", temp.resolve("scores"))
        .endsWith(0);
    assertThat(System.getProperty(loss.name())).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--loss com.example.Absent | --loss: The class com.example.Absent was not found.",
        "--step-rule Sign | --step-rule: The class Sign was not found.",
        "--loss ~Bystander | Bystander does not implement dev.stillpoint.MarginLoss.",
        "--step-rule ~Bystander | Bystander does not implement dev.stillpoint.UpdateRule.",
        "--loss ~Huber | a public constructor that takes nothing",
        "--loss com.example.Cauchy:1:2 | a public constructor that takes 2 doubles",
        "--loss com.example.Cauchy:wide | not 'wide'",
        "--loss com.example.Cauchy:0 | its slope NaN",
        "--loss ~Huber:-1 | must be above 0",
        "--loss ~Squared:1:0:1.001 | but its value changes at the rate",
        "--loss ~Squared:1.1:0:1 | its curvature is 1.10000, beyond its curvatureBound() of 1.00000",
        "--loss ~Squared:1:-1:1 | must not be negative",
        "--loss ~FalselyConvex | although it declares isConvex()",
        "--loss ~FalselyGentle | beyond its slopeBound()",
        "--loss ~Picky | Picky failed with java.lang.ArithmeticException: too small",
        "--loss ~Picky --engine jobs | Picky failed with java.lang.ArithmeticException: too small",
        "--loss com.example.Cauchy --method lbfgs | needs a loss that declares isConvex()",
        "--loss com.example.Cauchy --gap 1e-3 | needs a convex objective",
        "--loss ~Bare --epsilon 1 | no plan for --epsilon, since the loss declares no bound",
        "--loss squared --step-rule ~Forgetful | Forgetful failed with java.lang.ArrayIndex",
        "--step-rule com.example.Sign --method adam | does not go with --method adam",
        "--step-rule com.example.Sign --momentum 0.5 | does not go with --momentum",
        "--step-rule com.example.Sign --rescale | does not go with --rescale"
      })
  void refusesInOneMessage(String arguments, String message) {
    assertThat(train(outliers, "run", arguments).endsWith(2).err())
        .containsOnlyOnce("Error:")
        .contains(message);
    assertThat(System.getProperty(Own.Bystander.class.getName())).isNull();
  }

  /** The rule is compiled anew for each run, and only the thread's loader has it. */
  private CliRun trainWithRule(String body) throws IOException {
    Path source =
        Files.writeString(
            temp.resolve("Rule.java"),
            "package mine; public class Rule implements dev.stillpoint.UpdateRule { public void step(double[] x, double[] g, double size, long step, double[][] memory) { %s } }"
                .formatted(body));
    String[] javac = {"-proc:none", "-d", temp.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).isZero();
    TestSpark.context();
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (var loader = new URLClassLoader(new URL[] {temp.toUri().toURL()}, before)) {
      Thread.currentThread().setContextClassLoader(loader);
      return train(CLASSES, "run", "--steps 3 --step-rule mine.Rule");
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  @Test
  void anEditedClassMakesAnotherRun() throws IOException {
    trainWithRule("x[0] -= size * g[0];").endsWith(0);
    trainWithRule("x[0] -= size * g[0];").endsWith(0);
    assertThat(trainWithRule("x[1] -= size * g[1];").endsWith(2).err())
        .contains("the code of the step rule is not the same");
  }

  @Test
  void aRuleIsNotRescaledOverUnevenFeatures() throws IOException {
    Path rows = Files.writeString(temp.resolve("rows"), "1 1:900 2:0.01\n-1 1:500 2:0.03\n");
    train(rows, "own", "--steps 9 --step-rule ~Momentum:0").endsWith(0);
    train(rows, "twin", "--steps 9 --method sgd --rescale=false").endsWith(0);
    assertThat(parameters("own")).containsExactly(parameters("twin"), within(1e-15));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Cauchy", "Sign"})
  void theManualShowsTheClassesThatAreTested(String name) throws IOException {
    assertThat(Path.of("docs/extending.md"))
        .content()
        .contains(Files.readString(Path.of("src/test/java/com/example", name + ".java")));
  }
}
