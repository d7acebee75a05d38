package dev.stillpoint.cluster.engine;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.stillpoint.cluster.spark.SparkInternals;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SpillFile;
import dev.stillpoint.math.linalg.SpilledBlocks;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/**
 * Where a resident task keeps the shards that Spark's cache does not hold in this executor's
 * memory: on the heap while the cache has that much room, and else in a file on the executor's
 * local disk. The file has no name once it is open, so nothing is left behind, even by a killed
 * process.
 */
final class Overflow implements Closeable {
  /** What all tasks of this executor hold on the heap beside the cache. */
  private static final AtomicLong UNCACHED_BYTES = new AtomicLong();

  private long ownBytes;
  private @Nullable FileChannel channel;
  private @Nullable SpillFile file;

  /** Rows must not reach the disk in the clear if Spark encrypts what it stores there. */
  static boolean isAllowed(SparkConf conf) {
    return !conf.getBoolean("spark.io.encryption.enabled", false);
  }

  /** The shard, or its stand-in on disk. Only packed rows have one. */
  @SuppressWarnings("unchecked") // Shard is final.
  <S> S keep(S shard) {
    return shard instanceof Shard packed ? (S) keepPacked(packed) : shard;
  }

  private Shard keepPacked(Shard shard) {
    long bytes = shard.bytes();
    if (UNCACHED_BYTES.addAndGet(bytes) <= SparkInternals.freeStorageBytes()
        || !isAllowed(SparkEnv.get().conf())) {
      ownBytes += bytes;
      return shard;
    }
    UNCACHED_BYTES.addAndGet(-bytes);
    try {
      return SpilledBlocks.of(shard, file());
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot keep rows on the executor's local disk: " + e.getMessage(), e);
    }
  }

  private SpillFile file() throws IOException {
    if (file == null) {
      channel =
          FileChannel.open(SparkInternals.newLocalFile(), CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
      file = new SpillFile(channel);
    }
    return file;
  }

  @Override
  public void close() {
    UNCACHED_BYTES.addAndGet(-ownBytes);
    ownBytes = 0;
    IOUtils.closeQuietly(channel);
  }
}
