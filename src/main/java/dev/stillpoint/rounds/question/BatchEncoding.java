package dev.stillpoint.rounds.question;

import dev.stillpoint.math.linalg.CompactRows;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.sampling.Compression;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.rounds.Columns;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import dev.stillpoint.rounds.SumTerm;
import dev.stillpoint.rounds.WorkerArrays;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.worker.LocalData;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/**
 * How the point of a step goes out to the shards, and how their shares of the gradient come back.
 * An instance is the driver's end, and its {@link Kind} the workers'. Replicas are numbered by r.
 */
abstract sealed class BatchEncoding {
  final Columns columns;
  final int k;
  final int biases;

  enum Kind {
    DENSE,
    SPARSE,
    COMPRESSED;

    void readPoint(Packet.Reader in, WorkerArrays arrays, LocalGradient share) {
      LocalData data = share.data;
      if (this == SPARSE) {
        in.getDoubles(share.weights, 0, share.size);
        in.getDoubles(share.tail, 0, share.tail.length);
      } else {
        arrays.readParameters(
            in, data.context, data.k, data.shape.weights(), share.weights, share.tail, 0);
      }
    }

    void writeShare(LocalGradient share, int stream, long step, WorkerArrays arrays, Packet out) {
      switch (this) {
        case DENSE -> Dense.add(share, arrays);
        case SPARSE ->
            out.putDoubles(share.gradient, 0, share.size)
                .putDoubles(share.tailGradient, 0, share.tail.length);
        case COMPRESSED -> Compressed.write(share, stream, step, out);
      }
    }
  }

  private BatchEncoding(Data data) {
    columns = data.columns();
    k = data.shape().margins();
    biases = data.shape().weights();
  }

  abstract Kind kind();

  /** Readies the buffers for a step; false if its batches must first be drawn ahead. */
  boolean begin(long step, ReplicaBuffer[] buffers) {
    for (ReplicaBuffer buffer : buffers) {
      buffer.begin(true);
    }
    return true;
  }

  /** The step whose batches a round trip is to draw ahead, given the one that comes next. */
  long drawAhead(long next) {
    return BatchGradients.NO_STEP;
  }

  /** Names the arrays that the round is to sum. */
  void expect(ReplicaBuffer[] buffers, SharedArrays shared) {}

  void writePoint(int shard, int r, ReplicaBuffer buffer, SharedArrays shared, Packet out) {
    columns.share(buffer.point, buffer.scale, k, biases, shared, out);
  }

  void addShare(int shard, int r, ReplicaBuffer buffer, Packet.Reader in) {}

  void readAhead(int shard, int r, Packet.Reader in) {}

  void end(ReplicaBuffer[] buffers) {}

  /** Every weight goes out. The engine sums the shares, between the executors if they are large. */
  static final class Dense extends BatchEncoding {
    private final List<double[]> sums = new ArrayList<>();

    Dense(Data data) {
      super(data);
    }

    @Override
    Kind kind() {
      return Kind.DENSE;
    }

    @Override
    void expect(ReplicaBuffer[] buffers, SharedArrays shared) {
      for (int r = 0; r < buffers.length; r++) {
        if (r == sums.size()) {
          sums.add(new double[buffers[r].gradient.length]);
        }
        columns.expect(sums.get(r), k, SumTerm.Merge.ADD, shared);
      }
    }

    static void add(LocalGradient share, WorkerArrays arrays) {
      LocalData data = share.data;
      arrays.addParameters(
          data.context, data.k, data.shape.weights(), share.gradient, share.tailGradient, 0);
    }

    @Override
    void end(ReplicaBuffer[] buffers) {
      for (int r = 0; r < buffers.length; r++) {
        Vectors.axpy(1, sums.get(r), buffers[r].gradient);
      }
    }
  }

  /**
   * Only the weights that a shard's batch uses go out, and only their gradient comes back. A worker
   * knows its next batch, so each reply names the features for the step after it. One round trip
   * with no step in it starts that chain.
   */
  static final class Sparse extends BatchEncoding {
    private final int shards;
    private final List<Wanted[]> wanted = new ArrayList<>();
    private ReplicaBuffer[] drawnFor = new ReplicaBuffer[0];
    private long drawnStep = BatchGradients.NO_STEP;

    /** The features of one replica's next batch in one shard. */
    private static final class Wanted {
      int[] features = new int[0];
      int count;
    }

    Sparse(Data data) {
      super(data);
      shards = data.shards().size();
    }

    @Override
    Kind kind() {
      return Kind.SPARSE;
    }

    @Override
    boolean begin(long step, ReplicaBuffer[] buffers) {
      if (step != drawnStep || !Arrays.equals(buffers, drawnFor)) {
        while (wanted.size() < buffers.length) {
          wanted.add(Stream.generate(Wanted::new).limit(shards).toArray(Wanted[]::new));
        }
        drawnFor = buffers.clone();
        return false;
      }
      for (int r = 0; r < buffers.length; r++) {
        buffers[r].begin(false);
        ObjIntConsumer<int[]> reading = buffers[r].beforeReading;
        if (reading != null) {
          reading.accept(columns.centred(), columns.centred().length);
          for (Wanted ofShard : wanted.get(r)) {
            reading.accept(ofShard.features, ofShard.count);
          }
        }
      }
      return true;
    }

    @Override
    long drawAhead(long next) {
      drawnStep = next;
      return next;
    }

    @Override
    void writePoint(int shard, int r, ReplicaBuffer buffer, SharedArrays shared, Packet out) {
      Wanted ofShard = wanted.get(r)[shard];
      columns.put(ofShard.features, ofShard.count, buffer.point, buffer.scale, k, out);
      columns.putTail(buffer.point, buffer.scale, k, biases, out);
    }

    @Override
    void addShare(int shard, int r, ReplicaBuffer buffer, Packet.Reader in) {
      Wanted ofShard = wanted.get(r)[shard];
      columns.add(ofShard.features, ofShard.count, in, k, buffer.gradient);
      buffer.touch(ofShard.features, ofShard.count);
      buffer.touch(columns.centred(), columns.centred().length);
      columns.addTail(in, k, biases, buffer.gradient);
    }

    static void writeAhead(CompactRows batch, WorkerArrays arrays, Packet out) {
      out.putInt(batch.width());
      for (int i = 0; i < batch.width(); i++) {
        out.putInt(arrays.feature(batch.columns()[i]));
      }
    }

    @Override
    void readAhead(int shard, int r, Packet.Reader in) {
      Wanted ofShard = wanted.get(r)[shard];
      ofShard.count = in.getInt();
      if (ofShard.count > ofShard.features.length) {
        ofShard.features = new int[ofShard.count + ofShard.count / 4];
      }
      in.getInts(ofShard.features, 0, ofShard.count);
    }
  }

  /** Every weight goes out, and each shard sends its share through a {@link Compression}. */
  static final class Compressed extends BatchEncoding {
    private final Compression compression;

    Compressed(Data data, Compression compression) {
      super(data);
      this.compression = compression;
    }

    @Override
    Kind kind() {
      return Kind.COMPRESSED;
    }

    @Override
    void addShare(int shard, int r, ReplicaBuffer buffer, Packet.Reader in) {
      long key = in.getLong();
      Compression.Message message = compression.blank(buffer.gradient.length);
      in.getInts(message.codes(), 0, message.codes().length);
      in.getDoubles(message.values(), 0, message.values().length);
      compression.add(message, key, buffer.gradient);
    }

    static void write(LocalGradient share, int stream, long step, Packet out) {
      LocalData data = share.data;
      double[] whole = WholeGradient.of(data).of(share.gradient, share.tailGradient);
      Sampler sampler = data.context.draws().sampler();
      long key = Compression.key(sampler.seed(), stream, step, data.shard.firstRow());
      Compression.Message message = sampler.compression().compress(whole, key);
      out.putLong(key)
          .putInts(message.codes(), 0, message.codes().length)
          .putDoubles(message.values(), 0, message.values().length);
    }
  }
}
