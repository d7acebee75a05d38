package dev.stillpoint.cluster.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * DATA and DIR on S3A, against SeaweedFS on loopback. The test itself reads and writes the bucket
 * through that server's plain HTTP port.
 */
@Tag("long")
@Timeout(900)
@SuppressWarnings("NullAway.Init")
class S3IT {
  private static final String SECRET = UUID.randomUUID().toString();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private static Path scratch;
  private static Process server;
  private static String bucket;
  private static SparkHome spark;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    scratch = folder;
    int files = freePort();
    int s3 = freePort();
    startServer(files, s3);
    bucket = "http://127.0.0.1:" + files + "/buckets/bucket/";
    Path data = Path.of(Fits.write(scratch.resolve("data"), 3, 1000, 5, 20));
    for (String part : List.of("part-00000", "part-00001", "part-00002")) {
      var put = HttpRequest.newBuilder(URI.create(bucket + "data/" + part));
      HttpRequest request = put.PUT(BodyPublishers.ofFile(data.resolve(part))).build();
      Probes.eventually(() -> send(request) != null);
    }
    spark = SparkHome.fromClassPath(scratch).with("s3a");
    spark.setDefaults(
        Map.of(
            "spark.hadoop.fs.s3a.endpoint", "http://127.0.0.1:" + s3,
            "spark.hadoop.fs.s3a.endpoint.region", "us-east-1",
            "spark.hadoop.fs.s3a.path.style.access", "true",
            "spark.hadoop.fs.s3a.aws.credentials.provider",
                "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "spark.hadoop.fs.s3a.access.key", "tests",
            "spark.executor.extraJavaOptions", SparkHome.QUICK_JVM));
  }

  @AfterAll
  static void stop() {
    SparkHome.kill(server);
  }

  @Test
  void aKilledRunResumesAndItsModelScores() throws Exception {
    String options = " --method sgd --step-size 0.1 --batch-size 8 --steps 40000 --partitions 3";
    String train = "train s3a://bucket/data --out s3a://bucket/run --checkpoint-every 1s" + options;
    Submission killed = run(train + " --master local-cluster[1,1,1024]");
    while (killed.process().isAlive() && !hasCheckpoint()) {
      Thread.sleep(500);
    }
    assertThat(killed.process().isAlive()).as(killed::log).isTrue();
    SparkHome.kill(killed.process());
    Submission resumed = run(train);
    resumed.endsWith(0);
    assertThat(resumed.log()).containsPattern("Resuming .* from step [1-9]");

    Path local = scratch.resolve("run");
    run("train " + scratch.resolve("data") + " --out " + local + options).endsWith(0);
    assertThat(get("run/coefficients.csv"))
        .isEqualTo(Files.readString(local.resolve("coefficients.csv")));
    for (String result : List.of("summary.json", "report.html")) {
      assertThat(get("run/" + result)).isNotEmpty().doesNotContain(SECRET);
    }

    run("predict s3a://bucket/data --model s3a://bucket/run --out s3a://bucket/scores.csv")
        .endsWith(0);
    assertThat(get("scores.csv")).hasLineCount(3001);
  }

  @Test
  void missingDataIsBadInput() throws Exception {
    assertThat(run("train s3a://bucket/nothing --out s3a://bucket/none").endsWith(2))
        .contains("s3a://bucket/nothing");
  }

  private static Submission run(String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(spark.submitScript(), DeploymentIT.JAR));
    command.addAll(List.of(arguments.split(" ")));
    command.addAll(List.of("--conf", "spark.hadoop.fs.s3a.secret.key=" + SECRET));
    return spark.start(command, Map.of("AWS_EC2_METADATA_DISABLED", "true"));
  }

  private static void startServer(int files, int s3) throws IOException {
    Path users =
        Files.writeString(
            scratch.resolve("users.json"),
            """
            {"identities": [{"name": "tests", "actions": ["Admin", "Read", "Write", "List"],
              "credentials": [{"accessKey": "tests", "secretKey": "%s"}]}]}
            """
                .formatted(SECRET));
    List<String> command = new ArrayList<>();
    command.addAll(List.of("weed", "server", "-ip=127.0.0.1", "-master.telemetry=false", "-s3"));
    command.addAll(List.of("-dir=" + Files.createDirectory(scratch.resolve("store"))));
    command.addAll(List.of("-s3.config=" + users, "-s3.port.iceberg=0"));
    command.addAll(List.of("-master.volumeSizeLimitMB=64", "-volume.max=32"));
    command.addAll(List.of("-filer.localSocket=files.sock", "-s3.localSocket=s3.sock"));
    var ports = Map.of("master", freePort(), "volume", freePort(), "filer", files, "s3", s3);
    for (var port : ports.entrySet()) {
      command.add("-%s.port=%s".formatted(port.getKey(), port.getValue()));
      command.add("-%s.port.grpc=%s".formatted(port.getKey(), freePort()));
    }
    server =
        new ProcessBuilder(command)
            .directory(scratch.toFile())
            .redirectErrorStream(true)
            .redirectOutput(scratch.resolve("server.log").toFile())
            .start();
  }

  /** The first checkpoint comes before any step, and only the latest is kept. */
  private static boolean hasCheckpoint() {
    return IntStream.range(3, 20)
        .mapToObj(
            number -> URI.create(bucket + "run/_stillpoint/checkpoint-%06d.done".formatted(number)))
        .anyMatch(marker -> send(HttpRequest.newBuilder(marker).build()) != null);
  }

  /** Empty if there is no such file. */
  private static String get(String path) {
    String text = send(HttpRequest.newBuilder(URI.create(bucket + path)).build());

    return text == null ? "" : text;
  }

  private static @Nullable String send(HttpRequest request) {
    HttpResponse<String> response =
        HTTP.sendAsync(request, BodyHandlers.ofString()).exceptionally(down -> null).join();
    return response == null || response.statusCode() >= 300 ? null : response.body();
  }

  private static int freePort() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return free.getLocalPort();
    }
  }
}
