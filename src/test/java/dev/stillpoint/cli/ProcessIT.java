package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.model.Model;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command in a JVM of its own, with a Spark that it starts itself. */
@Tag("slow")
class ProcessIT {
  private static final Path DATA = Path.of("examples/quickstart.libsvm").toAbsolutePath();

  @TempDir Path temp;

  private CliRun train(String jvmOption, Object... arguments) throws Exception {
    return Child.run(
        temp,
        Map.of(),
        Path.of(System.getProperty("java.home"), "bin/java"),
        "@" + Path.of("conf/jvm.options").toAbsolutePath(),
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseParallelGC", jvmOption),
        List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()),
        List.of("train", "--out", "run", "--json"),
        List.of(arguments));
  }

  @Test
  void aMasterThatThePlatformSetIsLeftToSpark() throws Exception {
    CliRun run =
        train("-Dspark.master=" + PlatformManager.MASTER, DATA, "--engine", "jobs", "--steps", "1");
    assertThat(run.endsWith(0).json().path("steps").asInt()).isEqualTo(1);
  }

  @Test
  void aTaskOutOfMemoryGivesTheWayOut() throws Exception {
    Path huge = Files.copy(DATA, Files.createDirectory(temp.resolve("granted")).resolve("huge"));
    CliRun run =
        train(
            "-Dspark.hadoop." + FaultyStore.SETTING + "=" + FaultyStore.class.getName(),
            "faulty://" + huge);
    assertThat(run.endsWith(1).err()).containsOnlyOnce("Error:").contains("STILLPOINT_MEMORY");
  }

  /** Prints past the log while Spark stops, as Scala does for work that is cut short. */
  public static final class Noisy extends SparkListener {
    @Override
    public void onApplicationEnd(SparkListenerApplicationEnd end) {
      new RejectedExecutionException().printStackTrace();
    }
  }

  @Test
  void sparksStoppingAddsNoStackTraceToTheMessage() throws Exception {
    CliRun run = train("-Dspark.extraListeners=" + Noisy.class.getName(), DATA, "--steps", "1");
    assertThat(run.endsWith(0).err()).doesNotContain("RejectedExecutionException");
  }

  @Test
  void aHeapTooSmallForSparkGivesTheWayOut() throws Exception {
    assertThat(train("-Xmx400m", DATA).endsWith(1).err()).contains("512m with STILLPOINT_MEMORY");
  }

  @Test
  void sparksOwnExitGivesTheWayOut() throws Exception {
    CliRun run = train("-Dspark.local.dir=/dev/null/scratch", DATA);
    assertThat(run.endsWith(1).err()).containsOnlyOnce("Error:").contains("spark.local.dir");
  }

  @Test
  void whatTheMemoryCheckPassesRunsToItsEnd() throws Exception {
    Path churn = Path.of("examples/churn.csv").toAbsolutePath();
    train("-Xmx1g", churn, "--label=churned", "--hash-bits=22", "--steps=12", "--l2=1/n")
        .endsWith(0);
    train("-Xmx1150m", churn, "--label=churned", "--hash-bits=22", "--steps=12", "--overwrite")
        .endsWith(0);
    assertThat(Model.load(temp.resolve("run")).parameters().length).isGreaterThan(1 << 22);
  }

  /** The table's cells take 1.3 GB, so each task moves its share to disk beside a full cache. */
  @Tag("long")
  @Test
  void eightTasksReadOneLargeRowGroupInASmallHeap() throws Exception {
    Path file = temp.resolve("one-group.parquet");
    var fields = Types.buildMessage().required(PrimitiveTypeName.BOOLEAN).named("label");
    IntStream.range(0, 50).forEach(c -> fields.required(PrimitiveTypeName.DOUBLE).named("x" + c));
    MessageType schema = fields.named("table");
    var random = new SplittableRandom(1);
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withRowGroupSize(1L << 30)
            .build()) {
      for (int row = 0; row < 1 << 20; row++) {
        var group = new SimpleGroup(schema).append("label", random.nextBoolean());
        IntStream.rangeClosed(1, 50).forEach(c -> group.add(c, random.nextDouble()));
        writer.write(group);
      }
    }
    train("-Xmx1500m", file, "--label", "label", "--master", "local[8]", "--steps", "1")
        .endsWith(0);
  }
}
