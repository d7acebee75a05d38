package dev.stillpoint.run.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Storage;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/**
 * The files of a run's DIR. A run is finished once its summary is there, which lists the files that
 * are ours; no other file is ever replaced or deleted.
 *
 * <p>Results are written in full beside the checkpoints and marked complete before any earlier
 * result is touched. Whoever opens the folder next finishes a move that was cut short.
 */
public final class RunFolder {
  public static final String SUMMARY = "summary.json";
  public static final String TRACE = "trace.csv";
  public static final String COEFFICIENTS = "coefficients.csv";
  public static final String MODEL = "model";
  public static final String REPORT = "report.html";

  private static final String FILES = "files";

  private final FileSystem store;
  private final Lock lock;

  /** The store as the lock guards it. */
  private final FileSystem files;

  private final Consumer<String> notes;
  private final String name;
  private final Path root;
  private final Path work;
  private final Path staged;
  private final Path stagedMarker;
  private final Checkpoints checkpoints;
  private boolean createdRoot;

  private RunFolder(FileSystem store, String name, Consumer<String> notes) {
    this.store = store;
    this.notes = notes;
    this.name = Secrets.hideInUrl(name);
    root = store.makeQualified(Locations.path(name));
    lock = new Lock(store, root, this.name);
    files = lock.files();
    work = new Path(root, "_stillpoint");
    staged = new Path(work, "results");
    stagedMarker = new Path(work, "results.done");
    checkpoints = new Checkpoints(files, work);
  }

  /**
   * Opens a folder, which need not exist, and locks it. One that holds only a finished run is
   * locked when it is to be changed, so it may be read-only.
   *
   * @throws InputException if another command is at work in it
   */
  public static RunFolder open(FileSystem files, String name, Consumer<String> notes)
      throws IOException {
    RunFolder folder = new RunFolder(files, name, notes);
    if (files.exists(folder.root) && !files.getFileStatus(folder.root).isDirectory()) {
      throw new InputException(Setting.OUT + ": " + name + " is a file. Name a folder.");
    }
    if (folder.summary().isEmpty() || files.exists(folder.work) || folder.lock.isClaimed()) {
      folder.claim();
    }
    return folder;
  }

  /** Takes the lock, and finishes what the last owner left half moved. */
  void claim() throws IOException {
    if (lock.isHeld()) {
      return;
    }
    createdRoot = !files.exists(root);
    try {
      lock.acquire(notes);
    } catch (IOException | FSError e) {
      throw ClusterException.cannotWrite(name, e);
    }
    boolean ready = false;
    try {
      if (files.exists(stagedMarker)) {
        install();
      }
      ready = true;
    } finally {
      if (!ready) {
        lock.close();
      }
    }
  }

  /** The summary of the finished run that the folder holds, if it holds one. */
  public Optional<JsonNode> summary() throws IOException {
    return summaryIn(root);
  }

  /** The folder as the user named it. */
  @Override
  public String toString() {
    return name;
  }

  /** Whether the model that the finished run wrote has since been deleted. */
  boolean lostModel() throws IOException {
    for (String file : ownFiles()) {
      if (file.startsWith(MODEL + "/") && !files.exists(new Path(root, file))) {
        return true;
      }
    }
    return false;
  }

  /** The files that the finished run wrote; none if there is no such run. */
  private List<String> ownFiles() throws IOException {
    return summary().map(RunFolder::listed).orElse(List.of());
  }

  Checkpoints checkpoints() {
    return checkpoints;
  }

  /**
   * The trace as it grows. It stays out of the way of an earlier run that is yet to be replaced.
   */
  LiveTrace liveTrace() throws IOException {
    return new LiveTrace(files, new Path(summary().isPresent() ? work : root, TRACE));
  }

  /** Checks that results of these names can be written, and would replace none of the user's. */
  void reserve(List<String> results) throws IOException {
    claim();
    List<String> ours = new ArrayList<>(ownFiles());
    if (checkpoints.exist()) {
      ours.add(TRACE);
    }
    for (String result :
        Stream.concat(Stream.of(SUMMARY, TRACE, REPORT), results.stream()).toList()) {
      if (files.exists(new Path(root, result))
          && !isEmptyFolder(new Path(root, result))
          && ours.stream().noneMatch(file -> (file + "/").startsWith(result + "/"))) {
        throw new InputException(
            "%s holds a %s that is not from a run of Stillpoint, and is never replaced. Move it away or choose another %s."
                .formatted(name, result, Setting.OUT));
      }
    }
    Path probe = new Path(work, "probe");
    try {
      try (OutputStream out = files.create(probe, true)) {
        out.write('\n');
      }
      files.delete(probe, false);
    } catch (IOException | FSError e) {
      throw ClusterException.cannotWrite(name, e);
    }
  }

  /** Gives up the lock, and leaves no trace of a run that never reached its first checkpoint. */
  void release() throws IOException {
    boolean held = lock.isHeld();
    try (lock) {
      if (held && files.exists(work) && !checkpoints.exist() && !files.exists(stagedMarker)) {
        files.delete(work, true);
      }
    }
    if (held && createdRoot && isEmptyFolder(root)) {
      store.delete(root, false);
    }
  }

  /** Drops the unfinished run, and keeps the finished one. */
  void abandon() throws IOException {
    checkpoints.clear();
    files.delete(work, true);
  }

  /**
   * Makes these the folder's results, and adds the list of them to the summary.
   *
   * @param results writes all but the summary into an empty folder
   */
  void publish(ObjectNode summary, IOBiConsumer<FileSystem, Path> results) throws IOException {
    boolean complete = false;
    try {
      files.delete(staged, true);
      files.mkdirs(staged);
      results.accept(files, staged);
      filesUnder(staged, "").forEach(summary.putArray(FILES)::add);
      summary.withArray(FILES).add(SUMMARY);
      try (OutputStream out = files.create(new Path(staged, SUMMARY), true)) {
        out.write((Json.text(summary) + "\n").getBytes(UTF_8));
      }
      syncStaged();
      files.create(stagedMarker, true).close();
      complete = true;
    } finally {
      if (!complete) {
        files.delete(stagedMarker, false);
        files.delete(staged, true);
      }
    }
    install();
  }

  /** Other file systems store a file when it is closed; a local disk may lose it with the power. */
  private void syncStaged() throws IOException {
    if (store instanceof RawLocalFileSystem local) {
      for (String file : filesUnder(staged, "")) {
        try (FileOutputStream out =
            new FileOutputStream(local.pathToFile(new Path(staged, file)), true)) {
          out.getFD().sync();
        }
      }
    }
  }

  /** Moves the staged results into place, the summary last. Any prefix of this can be repeated. */
  private void install() throws IOException {
    Optional<JsonNode> next = summaryIn(staged);
    if (next.isPresent()) {
      List<String> incoming = listed(next.get());
      for (String earlier : ownFiles()) {
        if (!incoming.contains(earlier)) {
          files.delete(new Path(root, earlier), false);
        }
      }
      if (isEmptyFolder(new Path(root, MODEL))) {
        files.delete(new Path(root, MODEL), false);
      }
      files.delete(new Path(root, SUMMARY), false);
      // A model's reader relies on its parameters being moved before their description.
      incoming.sort(Comparator.comparing(file -> file.endsWith(".json")));
      for (String file : incoming) {
        move(new Path(staged, file), new Path(root, file));
      }
    }
    checkpoints.clear();
    files.delete(stagedMarker, false);
    files.delete(work, true);
  }

  private void move(Path from, Path to) throws IOException {
    if (files.exists(from)) {
      files.mkdirs(to.getParent());
      files.delete(to, false);
      Storage.rename(files, from, to);
    }
  }

  /** Hadoop lists a file as itself, so only a folder can come out empty. */
  private boolean isEmptyFolder(Path path) throws IOException {
    return files.exists(path) && files.listStatus(path).length == 0;
  }

  private List<String> filesUnder(Path folder, String prefix) throws IOException {
    List<String> found = new ArrayList<>();
    for (FileStatus entry : files.listStatus(folder)) {
      String file = prefix + entry.getPath().getName();
      found.addAll(entry.isDirectory() ? filesUnder(entry.getPath(), file + "/") : List.of(file));
    }
    found.sort(null);
    return found;
  }

  /** Only plain names inside the folder count, whatever an edited summary may list. */
  private static List<String> listed(JsonNode summary) {
    List<String> names = new ArrayList<>();
    summary.path(FILES).forEach(file -> names.add(file.asText()));
    names.removeIf(file -> !file.matches("(" + MODEL + "/)?\\w[\\w.-]*"));
    return names;
  }

  private Optional<JsonNode> summaryIn(Path folder) throws IOException {
    Path path = new Path(folder, SUMMARY);
    if (!files.exists(path) || !files.getFileStatus(path).isFile()) {
      return Optional.empty();
    }
    try (InputStream in = files.open(path)) {
      return Optional.of(Json.parse(in.readAllBytes()))
          .filter(json -> json.has("fingerprints") && json.has(FILES));
    } catch (JsonProcessingException e) {
      return Optional.empty(); // Not one of ours.
    }
  }
}
