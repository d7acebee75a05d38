package dev.stillpoint.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Keeps the JVM's optimising compiler off the code that only loads classes and sends tasks. On a
 * few cores it has one thread, for which the loops over the rows would otherwise wait for seconds.
 */
final class Compilation {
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

  /** Returns the JVM's answer. It reads directives only from a file. */
  static String direct() {
    try {
      Path file = Files.createTempFile("stillpoint-", ".json");
      try {
        Files.writeString(file, DIRECTIVES);
        return (String)
            ManagementFactory.getPlatformMBeanServer()
                .invoke(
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
