package dev.stillpoint.cli;

import dev.stillpoint.TestSpark;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Local files under the scheme {@code remote}, which takes any user, password and host. */
public final class RemoteStore extends FilterFileSystem {
  public RemoteStore() {
    super(new Backing());
  }

  /** The URL of a local path. */
  static String url(String authority, Object path) {
    TestSpark.context().hadoopConfiguration().set("fs.remote.impl", RemoteStore.class.getName());
    return "remote://" + authority + path;
  }

  private static final class Backing extends RawLocalFileSystem {
    private URI uri;

    @Override
    public void initialize(URI name, Configuration conf) throws IOException {
      super.initialize(name, conf);
      uri = name.resolve("/");
    }

    @Override
    public URI getUri() {
      return uri == null ? super.getUri() : uri;
    }

    @Override
    public void setPermission(Path path, FsPermission mode) {}

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus local = super.getFileStatus(path);
      return new FileStatus(
          local.getLen(),
          local.isDirectory(),
          1,
          local.getBlockSize(),
          local.getModificationTime(),
          local.getPath());
    }
  }
}
