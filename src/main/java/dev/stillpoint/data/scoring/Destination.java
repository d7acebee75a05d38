package dev.stillpoint.data.scoring;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** The path that predictions or an exported model go to, and what they may replace there. */
public final class Destination implements AutoCloseable {
  private static final Pattern PARQUET_FILE =
      Pattern.compile("\\.?(part-.*\\.parquet|_SUCCESS)(\\.crc)?|\\.DS_Store");

  private final FileSystem files;
  private final Path path;
  private final Draft draft;
  private final boolean csv;
  private final boolean overwrite;

  private Destination(Path given, boolean overwrite, Configuration conf) throws IOException {
    this.overwrite = overwrite;
    files = Storage.fileSystem(given, conf);
    path = Overlap.resolve(given, conf);
    csv = given.getName().toLowerCase(Locale.ROOT).endsWith(".csv");
    requireReplaceable();
    draft = new Draft(path, conf);
  }

  /**
   * Checks, before any row is read, that the path may be written and can be.
   *
   * @param data the file, folder or glob to be scored
   */
  public static Destination open(
      String out, boolean overwrite, String data, String model, Configuration conf)
      throws IOException {
    Overlap overlap = new Overlap(Locations.path(out), conf);
    if (overlap.withGlob(data)) {
      throw overlapping(out, "the data, " + data);
    }
    if (overlap.withPath(Locations.path(model))) {
      throw overlapping(out, "the model, " + model);
    }
    return new Destination(Locations.path(out), overwrite, conf);
  }

  /** The path of one file, which never replaces a folder. */
  public static Destination file(String out, boolean overwrite, Configuration conf)
      throws IOException {
    Path path = Locations.path(out);
    FileSystem files = Storage.fileSystem(path, conf);
    if (files.exists(path) && files.getFileStatus(path).isDirectory()) {
      throw new InputException("%s is a folder. Choose another %s.".formatted(out, Setting.OUT));
    }
    return new Destination(path, overwrite, conf);
  }

  /** Puts a file of these bytes in place. */
  public void write(byte[] bytes) throws IOException {
    try (OutputStream out = files.create(draft())) {
      out.write(bytes);
    }
    publish();
  }

  private static InputException overlapping(String out, String input) {
    return new InputException(
        "%s %s overlaps %s. Choose a path outside it.".formatted(Setting.OUT, out, input));
  }

  public boolean isCsv() {
    return csv;
  }

  private void requireReplaceable() throws IOException {
    if (!files.exists(path)) {
      return;
    }
    if (files.getFileStatus(path).isDirectory()) {
      for (FileStatus entry : files.listStatus(path)) {
        if (entry.isDirectory() || !PARQUET_FILE.matcher(entry.getPath().getName()).matches()) {
          throw new InputException(
              "%s is a folder that holds more than predictions, such as %s, so it is never replaced. Choose another %s."
                  .formatted(shown(), entry.getPath().getName(), Setting.OUT));
        }
      }
    } else if (files instanceof RawLocalFileSystem local && !local.pathToFile(path).isFile()) {
      throw new InputException(
          shown() + " is not an ordinary file. Choose another " + Setting.OUT + ".");
    }
    if (!overwrite) {
      throw new InputException(
          "%s exists. Add %s to replace it, or choose another %s."
              .formatted(shown(), Setting.OVERWRITE, Setting.OUT));
    }
  }

  private String shown() {
    return files instanceof RawLocalFileSystem ? path.toUri().getPath() : path.toString();
  }

  /** Where to write a file or a folder. Nothing is there yet. */
  Path draft() {
    return draft.path();
  }

  /** Puts what was written in place. */
  void publish() throws IOException {
    requireReplaceable(); // Something may have appeared while the rows were scored.
    draft.publish();
  }

  @Override
  public void close() {
    draft.close();
  }
}
