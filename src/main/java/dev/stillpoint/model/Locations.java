package dev.stillpoint.model;

import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** Makes Hadoop paths of text. Hadoop itself takes whatever precedes a colon for a scheme. */
public final class Locations {
  private static final Pattern ABSOLUTE = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*:)?/");

  private Locations() {}

  /** The path that a user means: a URL if it starts with {@code scheme:/}, or else a file name. */
  public static Path path(String text) {
    return ABSOLUTE.matcher(text).lookingAt() ? new Path(text) : new Path(null, null, text);
  }

  /** The entry of a folder that has this name, whatever its characters. */
  public static Path child(Path folder, String name) {
    return new Path(folder, new Path(null, null, name));
  }
}
