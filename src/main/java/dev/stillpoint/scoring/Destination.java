package dev.stillpoint.scoring;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * The path that predictions go to. They are written in a hidden folder beside it and moved into
 * place once whole, so a failed run leaves what was there.
 */
public final class Destination implements AutoCloseable {
  private static final Pattern PARQUET_FILE =
      Pattern.compile("\\.?(part-.*\\.parquet|_SUCCESS)(\\.crc)?|\\.DS_Store");

  private final FileSystem files;
  private final Path path;
  private final Path workshop;
  private final boolean csv;
  private final boolean overwrite;
  private final Runnable cleanUp = this::removeWorkshop;

  /** Writes a file or a folder at a path that does not exist yet. */
  interface Writer {
    void write(Path draft) throws IOException;
  }

  private Destination(Path given, boolean overwrite, Configuration conf) throws IOException {
    this.overwrite = overwrite;
    files = Storage.fileSystem(given, conf);
    path = Overlap.resolve(given, conf);
    workshop = new Path(path, "../.stillpoint-" + UUID.randomUUID());
    csv = given.getName().toLowerCase(Locale.ROOT).endsWith(".csv");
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
    Destination destination = new Destination(Locations.path(out), overwrite, conf);
    destination.requireReplaceable();
    destination.makeWorkshop();
    return destination;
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
          shown()
              + " exists. Add "
              + Setting.OVERWRITE
              + " to replace it, or choose another "
              + Setting.OUT
              + ".");
    }
  }

  private void makeWorkshop() throws IOException {
    if (!files.mkdirs(workshop)) {
      throw new IOException("Cannot write in the folder of " + shown());
    }
    // On Ctrl-C: after Spark has stopped its tasks, and before Hadoop closes its file systems.
    ShutdownHookManager.get().addShutdownHook(cleanUp, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
  }

  private String shown() {
    return files instanceof RawLocalFileSystem ? path.toUri().getPath() : path.toString();
  }

  void replace(Writer writer) throws IOException {
    Path draft = new Path(workshop, "predictions");
    writer.write(draft);
    requireReplaceable(); // Something may have appeared while the rows were scored.
    if (!files.exists(path)) {
      Storage.rename(files, draft, path);
      return;
    }
    if (files.getFileStatus(path).isFile() == csv) {
      copyPermissions(draft);
    }
    // Outside the workshop, so that no clean-up can take the only copy.
    Path earlier =
        Locations.child(path.getParent(), path.getName() + ".earlier-" + UUID.randomUUID());
    Storage.rename(files, path, earlier);
    try {
      Storage.rename(files, draft, path);
    } catch (IOException e) {
      files.delete(path, true);
      Storage.rename(files, earlier, path);
      throw e;
    }
    files.delete(earlier, true);
  }

  /** Predictions that were private stay so. */
  private void copyPermissions(Path draft) throws IOException {
    if (!(files instanceof RawLocalFileSystem local)) {
      files.setPermission(draft, files.getFileStatus(path).getPermission());
    } else if (FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(
          local.pathToFile(draft).toPath(),
          Files.getPosixFilePermissions(local.pathToFile(path).toPath()));
    }
  }

  private void removeWorkshop() {
    try {
      files.delete(workshop, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Removes whatever was not put in place. */
  @Override
  public void close() {
    removeWorkshop();
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(cleanUp);
    }
  }
}
