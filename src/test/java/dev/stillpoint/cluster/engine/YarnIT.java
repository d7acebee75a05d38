package dev.stillpoint.cluster.engine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cli.Main;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** submit-scripts/yarn.sh, with the driver in the cluster and DATA and DIR on HDFS. */
@Tag("long")
@Timeout(900)
@SuppressWarnings("NullAway.Init")
class YarnIT {
  private static Path scratch;
  private static MiniHadoop hadoop;
  private static FileSystem hdfs;
  private static SparkHome spark;
  private static String localData;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    scratch = folder;
    hadoop = new MiniHadoop(scratch);
    hdfs = FileSystem.get(hadoop.configuration);
    localData = Fits.write(scratch.resolve("data"), 3, 1000, 5, 20);
    hdfs.copyFromLocalFile(onHdfs(localData), onHdfs("/data"));
    spark = SparkHome.fromClassPath(scratch).with("yarn");
    spark.setDefaults(
        Map.of(
            "spark.yarn.jars", "local:" + spark.folder().resolve("jars") + "/*",
            "spark.yarn.appMasterEnv.SPARK_LOCAL_IP", "127.0.0.1",
            "spark.executorEnv.SPARK_LOCAL_IP", "127.0.0.1",
            "spark.authenticate", "true",
            "spark.ui.enabled", "false",
            "spark.driver.extraJavaOptions", SparkHome.QUICK_JVM,
            "spark.executor.extraJavaOptions", SparkHome.QUICK_JVM));
    Files.writeString(scratch.resolve("job.conf"), "partitions = 3\nl2 = 0.125\n");
  }

  @AfterAll
  static void stop() {
    hadoop.close();
  }

  @Test
  void aKilledApplicationMasterResumesToTheSameModel() throws Exception {
    String options = " --method sgd --step-size 0.1 --batch-size 8 --steps 80000 --out ";
    Submission run = train("hdfs:///data --checkpoint-every 1s" + options + "hdfs:///killed");
    while (!hasCheckpoint("/killed") && run.process().isAlive()) {
      Thread.sleep(100);
    }
    List<ProcessHandle> masters = hadoop.containers("deploy.yarn.ApplicationMaster");
    assertThat(masters).as(run::log).hasSize(1);
    masters.get(0).destroyForcibly();
    run.endsWith(0);
    checkApplication(FinalApplicationStatus.SUCCEEDED, 2);
    assertThat(driverLog()).containsPattern("Resuming .* from step [1-9]");

    TestSpark.context();
    Path alone = scratch.resolve("alone");
    String command = "train " + localData + " --partitions 3 --l2 0.125" + options + alone;
    assertThat(Main.run(System.out, System.err, command.split(" "))).isZero();
    try (InputStream model = hdfs.open(onHdfs("/killed/coefficients.csv"))) {
      assertThat(model).hasContent(Files.readString(alone.resolve("coefficients.csv")));
    }
  }

  @Test
  void aRunThatDoesNotConvergeIsNotRunAgain() throws Exception {
    String lastLine = train("hdfs:///data --steps 1 --gap 1e-14 --out hdfs:///short").endsWith(4);
    checkApplication(FinalApplicationStatus.FAILED, 1);
    try (InputStream in = hdfs.open(onHdfs("/short/summary.json"))) {
      JsonNode summary = new ObjectMapper().readTree(in);
      assertThat(summary.get("engine").asText()).isEqualTo("resident");
      assertThat(lastLine).isNotBlank().isEqualTo(summary.get("advice").asText());
    }
  }

  @Test
  void aBadOptionIsRefusedOnceBeforeSparkStarts() throws Exception {
    assertThat(train("hdfs:///data --l1 much --out hdfs:///bad").endsWith(2))
        .startsWith("Error: ")
        .contains("--l1", "much");
    checkApplication(FinalApplicationStatus.FAILED, 1);
  }

  @Test
  void aFailureOfTheClusterIsTriedAgainAndThenNamed() throws Exception {
    String starved = "--conf spark.executor.instances=0 --conf spark.stillpoint.timeout=1s";
    assertThat(train("hdfs:///data --out hdfs:///starved " + starved).endsWith(1))
        .startsWith("Error: No task could start");
    checkApplication(FinalApplicationStatus.FAILED, 2);
  }

  private static Submission train(String arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of("submit-scripts/yarn.sh", scratch.resolve("job.conf").toString()));
    command.addAll(List.of(arguments.split(" ")));
    return spark.start(
        command,
        Map.of(
            "HADOOP_CONF_DIR", hadoop.configurationFolder.toString(),
            "DRIVER_MEMORY", "512m",
            "EXECUTOR_MEMORY", "512m",
            "EXECUTORS", "1",
            "EXECUTOR_CORES", "1"));
  }

  private static void checkApplication(FinalApplicationStatus status, int attempts)
      throws Exception {
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(hadoop.configuration);
      yarn.start();
      ApplicationReport last =
          yarn.getApplications().stream()
              .max(Comparator.comparing(ApplicationReport::getApplicationId))
              .orElseThrow();
      assertThat(last.getFinalApplicationStatus()).isEqualTo(status);
      assertThat(yarn.getApplicationAttempts(last.getApplicationId())).hasSize(attempts);
    }
  }

  /** What the drivers of second attempts have printed. */
  private static String driverLog() throws IOException {
    try (var files = Files.walk(hadoop.configurationFolder.resolve("target"))) {
      return String.join(
          "\n",
          files
              .filter(file -> file.toString().endsWith("_02_000001/stderr"))
              .map(StandaloneCluster::read)
              .toList());
    }
  }

  /** The first checkpoint comes before any step. */
  private static boolean hasCheckpoint(String run) {
    try {
      return hdfs.globStatus(onHdfs(run + "/_stillpoint/checkpoint-*[3-9].done")).length > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static org.apache.hadoop.fs.Path onHdfs(String path) {
    return new org.apache.hadoop.fs.Path(path);
  }
}
