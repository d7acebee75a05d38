package dev.stillpoint.cluster.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.cli.CliRun;
import dev.stillpoint.cli.Main;
import dev.stillpoint.model.Model;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's classes come in a jar of their own, which Stillpoint's class loader cannot see. */
@Tag("slow")
class OwnJarIT {
  @TempDir Path temp;

  private static String placeOf(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  @Test
  void reachesTheDriverAndExecutorProcesses() throws Exception {
    String jar = temp.resolve("own.jar").toString();
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(System.out, System.err, "cf", jar, "-C", placeOf(OwnJarIT.class), "com");
    List<String> train =
        List.of(
            "train",
            Path.of("examples/wave.libsvm").toAbsolutePath().toString(),
            "--loss=com.example.Cauchy:0.5",
            "--step-rule=com.example.Sign",
            "--step-size=0.01",
            "--steps=50",
            "--partitions=2");
    List<String> submit =
        List.of(
            "--master=local-cluster[2,1,1024]",
            "--driver-class-path=" + placeOf(Main.class),
            "--driver-java-options=" + SparkHome.QUICK_JVM,
            "--conf=spark.executor.extraClassPath=" + placeOf(Main.class),
            "--conf=spark.executor.extraJavaOptions=" + SparkHome.QUICK_JVM,
            "--jars=" + jar,
            "--class=" + Main.class.getName(),
            "spark-internal");
    SparkHome.fromClassPath(temp)
        .submit(
            Stream.of(submit, train, List.of("--out=" + temp.resolve("there")))
                .flatMap(List::stream)
                .toList());
    CliRun.of(train, "--out", temp.resolve("here")).endsWith(0);
    assertThat(Model.load(temp.resolve("there")).parameters())
        .isEqualTo(Model.load(temp.resolve("here")).parameters());
  }
}
