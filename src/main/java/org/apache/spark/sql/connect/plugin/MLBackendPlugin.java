package org.apache.spark.sql.connect.plugin;

import java.util.Optional;

/**
 * Declares the Connect server's interface for the compiler, so that the build need not fetch the
 * server. It is left out of the jar.
 */
public interface MLBackendPlugin {
  Optional<String> transform(String name);
}
