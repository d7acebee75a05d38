package dev.stillpoint.cli;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Arguments;
import dev.stillpoint.cli.args.GeneralOptions;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.cluster.spark.Compilation;
import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.training.DriverMemory;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** One call of a command: its arguments, its console, and Spark once it is asked for. */
final class Invocation implements AutoCloseable {
  private static volatile String scratchFolder = System.getProperty("java.io.tmpdir");

  private final Usage usage;
  private final Arguments arguments;
  private final Console console;
  private @Nullable JavaSparkContext spark;
  private boolean ownsSpark;

  Invocation(Usage usage, Arguments arguments, Console console) {
    this.usage = usage;
    this.arguments = arguments;
    this.console = console;
    for (Options<?> options : arguments.records()) {
      options.settings().forEach(this::learnSecrets);
    }
  }

  /** Of the lists, only those of properties can hold a secret. */
  private void learnSecrets(Setting setting, Object value) {
    if (!(value instanceof List<?> items)) {
      console.secrets().learn(value.toString());
    } else if (setting == Setting.CONF || setting == Setting.READ_OPTION) {
      items.forEach(item -> console.secrets().learn(item.toString()));
    }
  }

  /** Where Spark was told to keep its temporary files. */
  static String scratchFolder() {
    return scratchFolder;
  }

  String data() {
    return arguments.data();
  }

  <R extends Options<R>> R options(Class<R> type) {
    return arguments.get(type);
  }

  GeneralOptions general() {
    return options(GeneralOptions.class);
  }

  /** The options that the user gave, by key, but for the general ones. */
  Map<String, Object> given() {
    Map<String, Object> given = new LinkedHashMap<>();
    for (Options<?> options : arguments.records()) {
      if (!(options instanceof GeneralOptions)) {
        given.putAll(options.describe(arguments.given()::contains));
      }
    }
    return given;
  }

  /** Prints a result as JSON if that was asked for, and else in words. */
  void print(Object result, String words) {
    console.result(general().json() ? Json.text(result) : words);
  }

  Console console() {
    return console;
  }

  /**
   * Starts Spark, or joins the context that this JVM already runs. A command that needs SQL gets
   * its session from {@code SparkSession.builder().getOrCreate()} after this.
   */
  JavaSparkContext spark() {
    if (spark == null) {
      ownsSpark = SparkEnv.get() == null;
      spark = JavaSparkContext.fromSparkContext(SparkContext.getOrCreate(configuration()));
      if (ownsSpark) {
        Jobs.sendNotesTo(spark.sc(), console::note);
      }
    }
    return spark;
  }

  /** Hadoop's configuration as Spark would have it, without starting Spark. */
  Configuration hadoop() {
    return SparkEnv.get() == null
        ? SparkHadoopUtil.get().newConfiguration(withSecretsHidden(withProperties(new SparkConf())))
        : spark().hadoopConfiguration();
  }

  @Override
  public void close() {
    if (spark != null && ownsSpark) {
      Logging.beforeSparkStops();
      spark.stop();
    }
  }

  private SparkConf withProperties(SparkConf conf) {
    for (String property : general().conf()) {
      int split = property.indexOf('=');
      conf.set(property.substring(0, split).strip(), property.substring(split + 1));
    }
    return conf;
  }

  private SparkConf withSecretsHidden(SparkConf conf) {
    for (Tuple2<String, String> property : conf.getAll()) {
      console.secrets().learn(property._1() + "=" + property._2());
    }
    return conf;
  }

  private SparkConf configuration() {
    SparkConf conf = new SparkConf();
    String unnamed = getClass().getPackageName(); // spark-submit names it after the main class.
    if (conf.get("spark.app.name", unnamed).startsWith(unnamed)) {
      conf.setAppName("stillpoint " + usage.name());
    }
    withProperties(conf);
    Optional.ofNullable(general().master()).ifPresent(conf::setMaster);
    conf.setIfMissing("spark.master", "local[*]");
    // A standalone worker moves a driver's secret here, where the driver's Spark does not look.
    String secret = System.getenv("_SPARK_AUTH_SECRET");
    if (secret != null && conf.get("spark.master").startsWith("spark://")) {
      conf.setIfMissing("spark.authenticate.secret", secret);
    }
    withSecretsHidden(conf);
    String master = conf.get("spark.master");
    // A platform may set a master of its own, which only its Spark knows.
    if (general().master() != null
        && !master.matches("local(\\[.+]|-cluster\\[.+])?|yarn|\\w+://.+|custom:.+")) {
      throw new InputException(
          "--master: '%s' is not a Spark master. Use local[*], local[N], spark://HOST:PORT, yarn or k8s://URL."
              .formatted(master));
    }
    if (master.matches("local(\\[.+])?")) {
      conf.setIfMissing("spark.memory.fraction", Double.toString(DriverMemory.localCacheShare()));
      // Otherwise a task that runs out of memory ends the process, and leaves no word of why.
      conf.setIfMissing("spark.executor.killOnFatalError.depth", "0");
    } else {
      Compilation.askExecutors(conf);
    }
    if (master.startsWith("local")) {
      // One machine: nothing needs to listen on the network, and the UI costs a second to start.
      conf.setIfMissing("spark.ui.enabled", "false");
      conf.setIfMissing("spark.driver.host", "localhost");
    }
    // What is cached comes in large pieces, and a stream to or from disk would hold on to 100.
    conf.setIfMissing("spark.serializer.objectStreamReset", "1");
    scratchFolder = conf.get("spark.local.dir", scratchFolder);
    boolean embedded = !conf.contains("spark.submit.deployMode");
    if (embedded && master.matches("yarn|k8s://.+")) {
      throw new InputException(
          "--master " + master + " needs a Spark installation: set SPARK_HOME.");
    }
    if (embedded && !master.matches("local(\\[.+])?")) {
      shipOwnJar(conf);
    }
    return conf.setIfMissing("spark.ui.showConsoleProgress", "false");
  }

  /** Does for the executors what spark-submit would have done. */
  private static void shipOwnJar(SparkConf conf) {
    try {
      Path code =
          Path.of(Invocation.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (code.toString().endsWith(".jar")) {
        String others = conf.get("spark.jars", "");
        conf.set("spark.jars", code.toUri() + (others.isEmpty() ? "" : "," + others));
      }
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
