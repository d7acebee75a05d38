package dev.stillpoint;

import java.nio.file.Files;
import java.nio.file.Path;

/** Public data sets, which are kept beside the project and not in it. */
public final class SharedData {
  private SharedData() {}

  /** The absolute path of a data set. Skips the calling test if it is absent. */
  public static String path(String name) {
    Path file = Path.of("..", "shared", "data", name).toAbsolutePath().normalize();
    Required.present(Files.exists(file), "The public data set " + file + " is absent");
    return file.toString();
  }
}
