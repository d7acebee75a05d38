package dev.stillpoint.input.files;

import dev.stillpoint.InputException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/** Refuses tables with a transaction log, since only the log tells which files are the table. */
final class TableLogs {
  private static final String ICEBERG = "metadata";

  /** By the name of the log's folder. */
  private static final Map<String, String> FORMATS =
      Map.ofEntries(
          Map.entry("_delta_log", "a Delta table"),
          Map.entry(ICEBERG, "an Iceberg table"),
          Map.entry(".hoodie", "a Hudi table"),
          Map.entry("_spark_metadata", "the output of a streaming sink"));

  private final FileSystem system;
  private final String name;
  private final Set<Path> checked = ConcurrentHashMap.newKeySet();

  /** Takes the input's name as the user gave it. */
  TableLogs(FileSystem system, String name) {
    this.system = system;
    this.name = name;
  }

  /** Refuses a file or folder that lies inside such a table. */
  void refuseAbove(Path path) throws IOException {
    refuseFrom(path.getParent());
    if (system instanceof LocalFileSystem local) {
      refuseFrom(new Path(local.pathToFile(path).getCanonicalFile().toURI()).getParent());
    }
  }

  private void refuseFrom(Path start) throws IOException {
    for (Path folder = start; folder != null && checked.add(folder); folder = folder.getParent()) {
      try {
        for (String log : FORMATS.keySet()) {
          for (FileStatus entry : Glob.existing(system, new Path(folder, log))) {
            refuseIfLog(entry);
          }
        }
      } catch (AccessDeniedException | AccessControlException e) {
        return; // A user may have rights to one prefix of a store, and to nothing above it.
      }
    }
  }

  /** Refuses the folder that holds this entry, if that is a log. */
  void refuseIfLog(FileStatus entry) throws IOException {
    Path log = entry.getPath();
    String format = FORMATS.get(log.getName());
    if (format != null
        && entry.isDirectory()
        && (!log.getName().equals(ICEBERG) || holdsIcebergMetadata(log))) {
      throw new InputException(
          "%s reaches %s, %s, whose files include rows that are no longer, or not yet, part of it."
                  .formatted(name, Glob.shown(log.getParent()), format)
              + " Read the table with Spark, and save it as plain Parquet or fit the DataFrame.");
    }
  }

  private boolean holdsIcebergMetadata(Path folder) throws IOException {
    return system.listStatus(folder, file -> file.getName().contains(".metadata.json")).length > 0;
  }
}
