package dev.stillpoint.mllib;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.linalg.Vectors;
import org.apache.spark.mllib.optimization.Gradient;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Tuple2;

/** The example in examples/, compiled as a user would. */
@SuppressWarnings("NullAway.Init")
class FactorizationMachineTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final int FACTORS = 3;

  @TempDir private static Path classes;

  @BeforeAll
  static void compile() {
    String[] words = {
      "-proc:none",
      "-cp",
      CLASS_PATH,
      "-d",
      classes.toString(),
      "examples/FactorizationMachine.java"
    };
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, words)).isZero();
  }

  @Test
  void itsLossAndGradientAreThoseOfTheSumOverPairs() throws Exception {
    try (var loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      Gradient machine =
          (Gradient)
              loader
                  .loadClass("FactorizationMachine")
                  .getConstructor(int.class)
                  .newInstance(FACTORS);
      double[] w = Samples.start(1 + Samples.FEATURES * (FACTORS + 1)).toArray();
      for (Tuple2<Object, Vector> row : Samples.rows(10, 2)) {
        Tuple2<Vector, Object> got = machine.compute(row._2(), (Double) row._1(), Vectors.dense(w));
        assertThat((Double) got._2()).isCloseTo(loss(row, w), within(1e-12));
        for (int j = 0; j < w.length; j++) {
          double[] moved = w.clone();
          moved[j] += 1e-7;
          assertThat(got._1().apply(j))
              .isCloseTo((loss(row, moved) - loss(row, w)) / 1e-7, within(1e-6));
        }
      }
    }
  }

  @Test
  @Tag("slow")
  void itLearnsXor() throws Exception {
    Path out = classes.resolve("out.txt");
    Process run =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@conf/jvm.options",
                "-XX:TieredStopAtLevel=1",
                "-Dspark.master=local[2]",
                "-Dspark.ui.enabled=false",
                "-cp",
                classes + File.pathSeparator + CLASS_PATH,
                "FactorizationMachine")
            .redirectOutput(out.toFile())
            .redirectError(classes.resolve("log.txt").toFile())
            .start();
    try {
      assertThat(run.waitFor(5, TimeUnit.MINUTES)).isTrue();
    } finally {
      run.destroyForcibly();
    }
    assertThat(run.exitValue()).as(Files.readString(classes.resolve("log.txt"))).isZero();
    List<String> lines = Files.readAllLines(out);
    assertThat(lines).last().asString().matches("Training accuracy .*: (0.9[5-9].|1.000)");
    assertThat(Files.readAllLines(Path.of("docs/gradients.md"))).containsSequence(lines);
  }

  private static double loss(Tuple2<Object, Vector> row, double[] w) {
    double[] x = row._2().toArray();
    double z = w[0];
    for (int j = 0; j < x.length; j++) {
      z += w[1 + j * (FACTORS + 1)] * x[j];
      for (int i = 0; i < j; i++) {
        for (int f = 2; f < FACTORS + 2; f++) {
          z += w[f + i * (FACTORS + 1)] * w[f + j * (FACTORS + 1)] * x[i] * x[j];
        }
      }
    }
    return Math.log1p(Math.exp((Double) row._1() > 0 ? -z : z));
  }
}
