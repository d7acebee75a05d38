package dev.stillpoint;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Measures this JVM's heap. */
public final class Heap {
  private Heap() {}

  /** The size of the reachable objects, from the class histogram, which counts no garbage. */
  public static long liveBytes() {
    try {
      String histogram =
          (String)
              ManagementFactory.getPlatformMBeanServer()
                  .invoke(
                      new ObjectName("com.sun.management:type=DiagnosticCommand"),
                      "gcClassHistogram",
                      new Object[] {new String[0]},
                      new String[] {String[].class.getName()});
      // It ends with "Total", the objects and their bytes.
      return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ')).strip());
    } catch (JMException e) {
      throw new IllegalStateException(e);
    }
  }
}
