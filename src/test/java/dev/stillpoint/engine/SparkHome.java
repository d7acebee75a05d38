package dev.stillpoint.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The Spark that the cluster tests start as separate processes. It is laid out from the test class
 * path, or is the installation that the system property {@code test.spark.home} names; {@code
 * test.java.home} picks the Java that runs it.
 */
record SparkHome(Path folder) {
  /** Short-lived JVMs start sooner with these, and leave the cores to each other. */
  static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final Path JAVA_HOME =
      Path.of(System.getProperty("test.java.home", System.getProperty("java.home")));

  /** For applications that run wholly outside this JVM, and so may use another Spark. */
  static SparkHome chosen(Path scratch) throws IOException {
    String given = System.getProperty("test.spark.home");
    return given == null ? fromClassPath(scratch) : new SparkHome(Path.of(given).toAbsolutePath());
  }

  static SparkHome fromClassPath(Path scratch) throws IOException {
    Path jars = Files.createDirectories(scratch.resolve("spark/jars"));
    Files.createFile(jars.resolveSibling("RELEASE"));
    for (Path entry : classPath()) {
      if (!isOurs(entry)) {
        Files.createSymbolicLink(jars.resolve(entry.getFileName()), entry);
      }
    }
    return new SparkHome(jars.getParent());
  }

  /** The project's own classes and those of its tests, which are no part of Spark. */
  static String ownClassPath() {
    return String.join(
        File.pathSeparator,
        classPath().stream().filter(SparkHome::isOurs).map(Path::toString).toList());
  }

  /** Prepares what {@code bin/spark-class} would start. */
  ProcessBuilder sparkClass(List<String> jvmOptions, String mainClass, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(JAVA_HOME.resolve("bin/java").toString());
    command.add("@" + Path.of("conf/jvm.options").toAbsolutePath());
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", folder.resolve("jars") + File.separator + "*", mainClass));
    command.addAll(arguments);
    return inEnvironment(command);
  }

  /** Runs spark-submit to its end, and returns what it printed. It must succeed. */
  String submit(Path scratch, List<String> arguments) throws IOException, InterruptedException {
    Path script = folder.resolve("bin/spark-submit");
    ProcessBuilder builder =
        Files.exists(script)
            ? inEnvironment(
                Stream.concat(Stream.of(script.toString()), arguments.stream()).toList())
            : sparkClass(heapFor(arguments), "org.apache.spark.deploy.SparkSubmit", arguments);
    builder.environment().put("SPARK_LOCAL_DIRS", scratch.toString());
    Path log = Files.createTempFile(scratch, "submit", ".log");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      assertThat(process.waitFor()).as(() -> StandaloneCluster.read(log)).isZero();
      return Files.readString(log);
    } finally {
      kill(process);
    }
  }

  private static List<String> heapFor(List<String> arguments) {
    int at = arguments.indexOf("--driver-memory");
    return List.of("-Xmx" + (at < 0 ? "1g" : arguments.get(at + 1)));
  }

  private ProcessBuilder inEnvironment(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                folder.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "JAVA_HOME",
                JAVA_HOME.toString()));
    return builder;
  }

  /** Ends a process and all that it started. */
  static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private static List<Path> classPath() {
    return List.of(System.getProperty("java.class.path").split(File.pathSeparator)).stream()
        .map(entry -> Path.of(entry.strip()).toAbsolutePath())
        .distinct()
        .toList();
  }

  private static boolean isOurs(Path entry) {
    return entry.startsWith(Path.of("target").toAbsolutePath());
  }
}
