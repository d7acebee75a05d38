package dev.stillpoint.data.scoring;

import dev.stillpoint.ClusterException;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Owner;
import dev.stillpoint.model.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.time.Duration;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.util.ShutdownHookManager;

/**
 * A file or folder in the making. It is written in a hidden folder beside its path and moved into
 * place once whole, so a failed run leaves what was there.
 */
public final class Draft implements AutoCloseable {
  private static final String PREFIX = ".stillpoint-draft_";

  /** Another machine's draft counts as abandoned if nothing in it has changed for so long. */
  private static final Duration LEASE = Duration.ofDays(1);

  private final FileSystem files;
  private final Path target;
  private final Path folder;
  private final Path claim;
  private final Runnable cleanUp = this::remove;

  /** Makes the hidden folder, and removes those that killed processes have left beside it. */
  public Draft(Path path, Configuration conf) throws IOException {
    files = Storage.fileSystem(path, conf);
    target = Overlap.resolve(path, conf);
    folder = new Path(target, "../" + PREFIX + Owner.here(LEASE.toMillis()).name());
    claim = new Path(folder, "claim");
    try {
      if (!files.mkdirs(folder)) {
        throw new IOException("nothing can be made in its folder");
      }
    } catch (IOException e) {
      throw ClusterException.cannotWrite(path, e);
    }
    // On Ctrl-C: after Spark has stopped its tasks, and before Hadoop closes its file systems.
    ShutdownHookManager.get().addShutdownHook(cleanUp, FileSystem.SHUTDOWN_HOOK_PRIORITY + 1);
    files.create(claim).close();
    try {
      removeAbandoned();
    } catch (IOException e) {
      // The user may lack the right to list the folder, or to remove another's draft.
    }
  }

  /** Where to write. Nothing is there yet. */
  public Path path() {
    return new Path(folder, "draft");
  }

  private void removeAbandoned() throws IOException {
    for (FileStatus other :
        files.listStatus(folder.getParent(), path -> path.getName().startsWith(PREFIX))) {
      Owner owner = Owner.parse(other.getPath().getName().substring(PREFIX.length())).orElse(null);
      if (owner != null
          && ((owner.isOnThisHost() && ProcessHandle.of(owner.process()).isEmpty())
              || lastChange(other) < System.currentTimeMillis() - owner.leaseMillis())) {
        files.delete(other.getPath(), true);
      }
    }
  }

  private long lastChange(FileStatus entry) throws IOException {
    long last = entry.getModificationTime();
    for (FileStatus inner :
        entry.isDirectory() ? files.listStatus(entry.getPath()) : new FileStatus[0]) {
      last = Math.max(last, lastChange(inner));
    }
    return last;
  }

  /** Moves what was written into place, over whatever is there. */
  public void publish() throws IOException {
    if (!files.exists(claim)) {
      throw new IOException(folder + " was removed while it was being written");
    }
    if (!files.exists(target)) {
      Storage.rename(files, path(), target);
      return;
    }
    if (files.getFileStatus(target).isFile() == files.getFileStatus(path()).isFile()) {
      copyPermissions();
    }
    // Outside the hidden folder, so that no clean-up can take the only copy.
    Path earlier =
        Locations.child(target.getParent(), target.getName() + ".earlier-" + UUID.randomUUID());
    Storage.rename(files, target, earlier);
    try {
      Storage.rename(files, path(), target);
    } catch (IOException e) {
      files.delete(target, true);
      Storage.rename(files, earlier, target);
      throw e;
    }
    files.delete(earlier, true);
  }

  /** What was private stays so. */
  private void copyPermissions() throws IOException {
    if (!(files instanceof RawLocalFileSystem local)) {
      files.setPermission(path(), files.getFileStatus(target).getPermission());
    } else if (FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(
          local.pathToFile(path()).toPath(),
          Files.getPosixFilePermissions(local.pathToFile(target).toPath()));
    }
  }

  private void remove() {
    try {
      files.delete(folder, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Removes whatever was not put in place. */
  @Override
  public void close() {
    remove();
    if (!ShutdownHookManager.get().isShutdownInProgress()) {
      ShutdownHookManager.get().removeShutdownHook(cleanUp);
    }
  }
}
