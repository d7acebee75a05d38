package dev.stillpoint.cluster.spark;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;

/**
 * Keeps the JVM's optimising compiler off the code that only loads classes and sends tasks. On a
 * few cores it has one thread, for which the loops over the rows would otherwise wait for seconds.
 */
public final class Compilation {
  private static final String ON_EXECUTORS = "spark.stillpoint.directCompiler";

  /**
   * With less inlining, those loops are compiled in a third of the time. The launcher gives the
   * driver the same.
   */
  private static final String INLINING =
      "-XX:FreqInlineSize=100 -XX:InlineSmallCode=1000 -XX:MaxInlineLevel=9";

  private static final AtomicBoolean BEGUN = new AtomicBoolean();
  private static final String DIRECTIVES =
      """
      [{match: "java/io/ObjectOutputStream$BlockData*.*", c2: {Exclude: false}},
       {match: "java/io/ObjectInputStream$BlockData*.*", c2: {Exclude: false}},
       {match: ["java/io/Object*.*", "java/io/DataInputStream.read", "java/lang/Class*.*",
                "java/lang/invoke/MethodType*.*", "java/lang/invoke/Type*.*", "java/net/URL*.*",
                "java/util/jar/*.*", "jdk/internal/loader/*.*", "jdk/internal/org/*.*",
                "com/ctc/*.*", "org/apache/hadoop/conf/*.*", "org/apache/xbean/*.*",
                "org/apache/spark/util/SizeEstimator*.*"],
        c2: {Exclude: true}}]
      """;

  private Compilation() {}

  /**
   * Directs this JVM's compiler, in the background. That is only for a JVM that runs nothing else.
   */
  public static void begin() {
    if (!BEGUN.getAndSet(true)) {
      new Thread(Compilation::direct, "stillpoint-compilation").start();
    }
  }

  /** Has the executors of an application do the same, from their first task on. */
  public static void askExecutors(SparkConf conf) {
    conf.setIfMissing(ON_EXECUTORS, "true");
    conf.setIfMissing("spark.executor.extraJavaOptions", INLINING);
  }

  static void beginIfAsked() {
    if (!BEGUN.get() && SparkEnv.get().conf().getBoolean(ON_EXECUTORS, false)) {
      begin();
    }
  }

  /** Returns the JVM's answer. It reads directives only from a file. */
  static String direct() {
    try {
      MBeanServer server = ManagementFactory.getPlatformMBeanServer();
      Path file = Files.createTempFile("stillpoint-", ".json");
      try {
        Files.writeString(file, DIRECTIVES);
        return (String)
            server.invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "compilerDirectivesAdd",
                new Object[] {new String[] {file.toString()}},
                new String[] {String[].class.getName()});
      } finally {
        Files.delete(file);
      }
    } catch (IOException | JMException | RuntimeException e) {
      return e.toString(); // Another kind of JVM compiles as it sees fit.
    }
  }
}
