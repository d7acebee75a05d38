package dev.stillpoint.cli;

import java.net.URI;
import java.util.Objects;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;

/** Keeps Spark's own log quiet unless it is asked for. */
final class Logging {
  private static final String DEFAULTS = "/conf/log4j2.properties";

  private Logging() {}

  /** Applies the packaged configuration, unless the user or the launcher named a file. */
  static void configure(boolean verbose) {
    if (System.getProperty("log4j2.configurationFile") == null
        && System.getProperty("log4j.configurationFile") == null) {
      Configurator.reconfigure(
          URI.create(Objects.requireNonNull(Logging.class.getResource(DEFAULTS)).toString()));
    }
    if (verbose) {
      Configurator.setRootLevel(Level.INFO);
    }
  }
}
