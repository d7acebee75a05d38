package dev.stillpoint.input.text;

import dev.stillpoint.input.files.ByteRange;
import dev.stillpoint.input.files.LocalFiles;
import dev.stillpoint.spark.Progress;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Opens files through Hadoop's file systems and codecs, on the driver and in tasks. */
public final class FileOpener implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Broadcast<SerializableConfiguration> configuration;
  private transient @Nullable CompressionCodecFactory codecs;

  public FileOpener(JavaSparkContext spark) {
    Configuration hadoop = new Configuration(spark.hadoopConfiguration());
    LocalFiles.settings(hadoop).forEach(hadoop::set);
    configuration = spark.broadcast(new SerializableConfiguration(hadoop));
  }

  public Lines lines(List<ByteRange> pieces) {
    return new Lines(pieces, this::open);
  }

  /** Lines that are closed when the task ends. */
  public Lines linesOfTask(List<ByteRange> pieces) {
    Lines lines = lines(pieces);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> lines.close());
    return lines;
  }

  /** The codec that the file's extension names, in any letter case. */
  public synchronized @Nullable CompressionCodec codec(String path) {
    if (codecs == null) {
      codecs = new CompressionCodecFactory(hadoop());
    }
    return codecs.getCodec(new Path(path.toLowerCase(Locale.ROOT)));
  }

  public FSDataInputStream openAsStored(String path) throws IOException {
    Path file = new Path(path);
    return file.getFileSystem(hadoop()).open(file);
  }

  public InputStream open(String path, long offset) throws IOException {
    FSDataInputStream in = openAsStored(path);
    CompressionCodec codec = codec(path);
    if (codec != null) {
      return Progress.counting(new Decompressed(in, codec));
    }
    in.seek(offset);
    return Progress.counting(in);
  }

  public Configuration hadoop() {
    return configuration.value().value();
  }
}
