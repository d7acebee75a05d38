package dev.stillpoint;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** A tool or data set that a test cannot do without. */
public final class Required {
  private Required() {}

  /** Skips the calling test if it is missing. In CI, which must have it, fails the test. */
  public static void present(boolean found, String reason) {
    if (System.getenv("CI") != null) {
      assertTrue(found, reason);
    }
    assumeTrue(found, reason);
  }
}
