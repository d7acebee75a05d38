package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.cli.Policies.Trained;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.TrainingMoments;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.LUDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An earlier model as the prior of a later one. */
class PriorTest {
  private static final String CLAIMS =
      "--loss poisson --label claims --features x,region --exposure years";
  private static final String SETTINGS =
      "--label left --categorical shop --cross shop:plan --log spend --bins year:4 --exclude leak --weight w";

  @TempDir Path folder;

  /** With one feature and the squared loss, the approximation is exact. */
  @Test
  void aChainOfPriorsIsTheFitToAllDays() throws IOException {
    List<String> days = List.of("1,2\n2,3\n-1,0\n", "3,1\n1,-1\n", "2,2\n1,4\n-2,1\n1,1\n");
    String options = "--loss squared --l2 1/n --no-intercept --gap 1e-14";
    String prior = "";
    Trained last = null;
    for (String day : days) {
      last = Policies.train(folder, Policies.write(folder, "x,label\n" + day), 0, options + prior);
      prior = " --prior " + last.folder();
    }
    // The sum of x y, over that of x^2 plus the default penalty's 1.
    assertThat(last.table().get("x")[0]).isCloseTo(17.0 / 27, within(1e-7));
    Path next = Policies.write(folder, "x,label\n2,1\n1,3\n");
    assertThat(
            Policies.train(folder, next, 0, options + prior + " --forget 0.5").table().get("x")[0])
        .isCloseTo((5 + 8.5) / (5 + 13.5 + 0.5), within(1e-7));
    assertThat(Policies.train(folder, next, 0, options + prior + " --forget 1").table().get("x")[0])
        .isCloseTo(5.0 / 6, within(1e-7));
  }

  @ParameterizedTest
  @CsvSource({"--exposure x, conflicts with --prior", "--offset x, the exposure set"})
  void anExposureIsNeitherReplacedNorCountedTwice(String option, String message) {
    String prior =
        " --loss poisson --prior " + Policies.train(folder, Policies.FILE, 0, CLAIMS).folder();
    assertThat(Policies.train(folder, Policies.FILE, 2, option + prior).run().err())
        .contains(message);
  }

  @Test
  void aNewFilesDatePatternReplacesThePriors() throws IOException {
    String options = "--loss squared --l2 1/n --gap 1e-14 --date-format day=";
    Path first = Policies.write(folder, "day,label\n21-04-01,1\n21-04-03,3\n");
    String prior = " --prior " + Policies.train(folder, first, 0, options + "yy-M-d").folder();
    Path next = Policies.write(folder, "day,label\n05-04-21,5\n07-04-21,7\n");
    // The days' sum of squares is 20, and the penalty adds 1.
    assertThat(Policies.train(folder, next, 0, options + "d-M-yy" + prior).table().get("day")[0])
        .isCloseTo(20.0 / 21, within(1e-6));
  }

  @Test
  void aPriorKeepsWhatTheNewRowsLack() throws IOException {
    Trained first = Policies.train(folder, Policies.FILE, 0, CLAIMS);
    Trained next =
        Policies.train(
            folder,
            Policies.write(
                folder, "x,region,years,claims\n1,east,1,3\n0,east,1,1\n0,west,1,1\n2,west,2,4\n"),
            0,
            CLAIMS + " --prior " + first.folder());
    assertThat(next.table().get("region=south")[0])
        .isCloseTo(first.table().get("region=south")[0], within(0.02));
    assertThat(next.table().get("region=east")[0])
        .isCloseTo(first.table().get("region=east")[0], within(0.05));
    assertThat(next.table()).containsKey("region=west");
  }

  /** Were the reference a's coefficient free, it and the intercept would fit both means exactly. */
  @Test
  void aPriorKeepsItsReferencesAndUnderStandardizingItsValues() throws IOException {
    String options = "--loss squared --gap 1e-14 --standardize ";
    Path day = Policies.write(folder, "g,label\n" + "a,0\na,0\nb,1\nc,5\n".repeat(4));
    Trained first = Policies.train(folder, day, 0, options + "--l2 0");
    Trained next =
        Policies.train(
            folder,
            Policies.write(folder, "g,label\na,0\nb,8\n"),
            0,
            options + "--prior " + first.folder());
    assertThat(next.table()).doesNotContainKey("g=a");
    // The earlier rows hold b = 1 by their sum of squares, 3, and the margin at their mean, where b
    // is 1/4
    // and c is 1/4, by 16. c has the same 3. These are the normal equations of (b, c, intercept).
    double[] right =
        new LUDecomposition(
                MatrixUtils.createRealMatrix(new double[][] {{5, 1, 5}, {1, 4, 4}, {5, 4, 18}}))
            .getSolver()
            .solve(new ArrayRealVector(new double[] {17, 21, 32}))
            .toArray();
    assertThat(next.table().values().stream().mapToDouble(row -> row[0]).toArray())
        .containsExactly(right, within(1e-6));
  }

  /** The feature is far from 0, and its mean moves from day to day. */
  @ParameterizedTest
  @ValueSource(strings = {"--method lbfgs", "--method svrg"})
  @Tag("slow")
  void aChainWithAnInterceptIsTheFitToAllDays(String method) throws IOException {
    List<String> days =
        List.of("2001,2\n2002,3\n1999,0\n", "2013,1\n2011,-1\n", "2002,9\n2021,4\n1990,1\n");
    String options = "--loss squared --l2 1/n --gap 1e-14 " + method;
    String prior = "";
    Trained last = null;
    for (String day : days) {
      last = Policies.train(folder, Policies.write(folder, "x,label\n" + day), 0, options + prior);
      prior = " --prior " + last.folder();
    }
    Trained all =
        Policies.train(
            folder, Policies.write(folder, "x,label\n" + String.join("", days)), 0, options);
    assertThat(last.table().get("x")[0]).isCloseTo(all.table().get("x")[0], within(1e-7));
    assertThat(last.table().get("(intercept)")[0])
        .isCloseTo(all.table().get("(intercept)")[0], within(1e-4));
  }

  /** Customers of whom about this share leave. */
  private Path customers(int rows, double share, long seed, int shops) throws IOException {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder("shop,plan,spend,year,leak,w,left\n");
    for (int i = 0; i < rows; i++) {
      int shop = random.nextInt(shops);
      double spend = Math.exp(3 + random.nextGaussian());
      double odds = share / (1 - share) * (shop % 2 == 0 ? 2 : 0.5) * Math.sqrt(spend / 20);
      boolean left = i == 0 || (i > 1 && random.nextDouble() < odds / (1 + odds));
      text.append(
          "%s,%s,%s,%s,%s,%s,%s\n"
              .formatted(
                  shop,
                  random.nextBoolean() ? "pro" : "basic",
                  spend,
                  2010 + random.nextInt(12),
                  left ? 1 : 0,
                  1 + i % 2,
                  left ? "gone" : "stays"));
    }
    return Policies.write(folder, text.toString());
  }

  private static double metric(Trained fit, Object data, String name) {
    return CliRun.of("evaluate", data, "--model", fit.folder(), "--json")
        .endsWith(0)
        .json()
        .get(name)
        .asDouble();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "logistic",
        "softmax",
        "hinge",
        "squared-hinge --standardize",
        "logistic --hash-bits 12"
      })
  @Tag("slow")
  void aFewSkewedRowsDoNotUndoMany(String loss) throws IOException {
    String options = "--label left --categorical shop --exclude leak --loss " + loss;
    Trained first = Policies.train(folder, customers(4000, 0.25, 1, 10), 0, options);
    Trained next =
        Policies.train(
            folder, customers(20, 0.97, 2, 10), 0, options + " --prior " + first.folder());
    Path test = customers(2000, 0.25, 3, 10);
    String name = loss.contains("hinge") ? "accuracy" : "logLoss";
    assertThat(metric(next, test, name)).isCloseTo(metric(first, test, name), within(0.01));
    assertThat(next.summary().get("gapProven").asBoolean()).isTrue();
  }

  /** A loose proof must bound the distance to a tight optimum, on every solver's way. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "--method lbfgs",
        "--method svrg",
        "--l1 1e-3",
        "--loss softmax",
        "--loss softmax --l1 1e-4",
        "--loss hinge",
        "--bound *=-0.2:0.2"
      })
  @Tag("slow")
  void theGapIsABound(String more) throws IOException {
    for (int shops : new int[] {10, 700}) {
      String options = "--label left --categorical shop --exclude leak " + more;
      Trained first = Policies.train(folder, customers(2000, 0.25, 1, shops), 0, options);
      Path next = customers(2000, 0.7, 2, shops);
      options += " --prior " + first.folder();
      var loose = Policies.train(folder, next, 0, options + " --gap 3e-2").summary();
      var tight =
          Policies.train(
                  folder, next, 0, options + " --gap " + (more.contains("hinge") ? 1e-5 : 1e-11))
              .summary();
      double excess = 1 - tight.get("objective").asDouble() / loose.get("objective").asDouble();
      assertThat(excess).isBetween(-1e-5, loose.get("gap").asDouble() + 1e-13);
      assertThat(tight.get("gapProven").asBoolean()).isTrue();
    }
  }

  /**
   * A column of years would otherwise be unable to take a weight without moving the held margin.
   */
  @Test
  void aNewColumnFarFromZeroGetsItsSlope() throws IOException {
    String options = "--loss squared --l2 1/n --gap 1e-14";
    Trained first =
        Policies.train(
            folder,
            Policies.write(folder, "x,label\n" + "1,1\n-1,-1\n2,1\n-2,-1\n".repeat(50)),
            0,
            options);
    Path wider = Policies.write(folder, "x,year,label\n" + "0,2019,-3\n0,2021,3\n".repeat(10));
    Trained next = Policies.train(folder, wider, 0, options + " --prior " + first.folder());
    assertThat(next.table().get("year")[0]).isCloseTo(60.0 / 21, within(1e-6));
  }

  @Test
  void aPriorBringsItsColumnSettingsDownAChain() throws IOException {
    Trained first = Policies.train(folder, customers(1000, 0.25, 1, 10), 0, SETTINGS);
    Trained brought = first;
    Trained repeated = first;
    for (int day = 2; day < 4; day++) {
      Path rows = customers(30, 0.9, day, 10);
      brought = Policies.train(folder, rows, 0, "--prior " + brought.folder());
      repeated = Policies.train(folder, rows, 0, SETTINGS + " --prior " + repeated.folder());
    }
    assertThat(brought.table().keySet()).isEqualTo(first.table().keySet());
    assertThat(brought.folder().resolve("coefficients.csv"))
        .hasSameTextualContentAs(repeated.folder().resolve("coefficients.csv"));
    assertThat(brought.run().err())
        .contains("The prior brings --label left, ", "--cross shop:plan");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--bins year:3 | --bins year:3 conflicts with --prior",
        "--label leak | --label leak conflicts with --prior",
        "--loss hinge | Give --loss logistic",
        "--hash-bits 8 | --prior would lose",
        "--exclude plan | for 'plan'",
        "--features shop,spend,year | for 'plan'",
        "--positive stays | classes",
        "--no-intercept | has an intercept"
      })
  @Tag("slow")
  void aConflictIsRefused(String options, String message) throws IOException {
    Trained first = Policies.train(folder, customers(200, 0.25, 1, 4), 0, SETTINGS);
    assertThat(
            Policies.train(
                    folder, customers(200, 0.25, 2, 4), 2, options + " --prior " + first.folder())
                .run()
                .err())
        .contains(message);
  }

  @Test
  void theStoredCurvatureOfTheInterceptIsThatOfTheRows() throws IOException {
    Path rows = Policies.write(folder, "x,label\n" + "0,1\n0,0\n0,0\n0,0\n1,1\n1,0\n");
    TrainingMoments moments =
        Model.load(Policies.train(folder, rows, 0, "--l2 0 --gap 1e-14").folder()).moments();
    // p (1 - p) is 3/16 in four rows, and 1/4 in the two with x = 1.
    assertThat(moments.interceptCurvatures()).containsExactly(new double[] {1.25}, within(1e-6));
    assertThat(moments.weightedMeans()).containsExactly(new double[] {0.4}, within(1e-6));
  }
}
