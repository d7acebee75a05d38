package dev.stillpoint.mllib;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.engine.Engine;
import dev.stillpoint.cluster.engine.Workers;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import dev.stillpoint.rounds.SumTerm;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.mllib.linalg.Vector;
import org.apache.spark.mllib.optimization.Gradient;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.SizeEstimator;
import scala.Tuple2;

/** A gradient and its rows on resident tasks, which give its mean over a batch. */
final class ResidentGradient implements AutoCloseable {
  /** The weights at which to evaluate, and the key from which the batch is drawn. */
  record Query(Vector weights, long key) {}

  /** The means over a batch of so many rows; NaN if there are none. */
  @SuppressWarnings("ArrayRecordComponent")
  record Mean(long rows, double loss, double[] gradient) {}

  private record FirstRead(int rows, long hash, long bytes) implements Serializable {}

  private record Numbered(Examples rows, long firstRow) {}

  private final Cache<Examples> cache;
  private final Engine engine;
  private final Packet[] requests;
  private final Packet request = new Packet();
  private final SharedArrays arrays = new SharedArrays();
  private final long rows;

  /** Reads and caches the data. */
  static <L> ResidentGradient open(
      RDD<Tuple2<L, Vector>> data, Gradient gradient, Consumer<String> notes) {
    boolean sort = !Rdds.keepsOrder(data);
    Cache<Examples> cache =
        Cache.of(Rdds.perPartition(data.toJavaRDD(), (p, part) -> Examples.of(p, part, sort)))
            .keep();
    try {
      return new ResidentGradient(cache, gradient, notes);
    } catch (RuntimeException | Error e) {
      cache.close();
      throw e;
    }
  }

  private ResidentGradient(Cache<Examples> cache, Gradient gradient, Consumer<String> notes) {
    this.cache = cache;
    List<FirstRead> reads =
        Rdds.collect(
            cache
                .rdd()
                .map(
                    part ->
                        new FirstRead(
                            part.labels().length, part.hash(), SizeEstimator.estimate(part))));
    long[] hashes = reads.stream().mapToLong(FirstRead::hash).toArray();
    long[] starts = new long[reads.size() + 1];
    for (int p = 0; p < reads.size(); p++) {
      starts[p + 1] = starts[p] + reads.get(p).rows();
    }
    rows = starts[reads.size()];
    requests = new Packet[reads.size()];
    Arrays.setAll(requests, p -> reads.get(p).rows() > 0 ? request : null);
    // A map, which is lazy: reading a partition to its end would let Spark evict it.
    JavaRDD<Numbered> shards = cache.rdd().map(part -> numbered(part, hashes, starts));
    Workers<Numbered> workers =
        shard -> new GradientWorker(gradient, shard.rows(), shard.firstRow());
    engine =
        Engine.open(
            Rdds.determinate(shards),
            reads.stream().map(FirstRead::bytes).toList(),
            workers,
            notes);
  }

  private static Numbered numbered(Examples rows, long[] hashes, long[] starts) {
    if (rows.hash() != hashes[rows.partition()]) {
      throw new InputException(
          "A partition of the RDD was lost, and held other rows when Spark computed it again."
              + " Checkpoint the RDD first, or make it deterministic.");
    }
    return new Numbered(rows, starts[rows.partition()]);
  }

  long rows() {
    return rows;
  }

  /** Answers all queries in one round trip. A batch has each row with the given chance. */
  List<Mean> means(List<Query> queries, double fraction) {
    arrays.clear();
    request.clear().putDouble(fraction);
    for (Query query : queries) {
      double[] weights = query.weights().toArray();
      SharedArrays.Sum sum = new SharedArrays.Sum(new double[weights.length], 1, SumTerm.Merge.ADD);
      request.putLong(query.key()).putInt(arrays.share(weights));
      request.putInt(arrays.expect(sum, (long) weights.length * requests.length));
    }
    Packet[] replies = engine.round(requests, arrays);
    List<Packet.Reader> answers = new ArrayList<>();
    for (int p = 0; p < requests.length; p++) {
      if (requests[p] != null) {
        answers.add(replies[p].reader());
      }
    }
    List<Mean> means = new ArrayList<>();
    for (SharedArrays.Sum sum : arrays.sums()) {
      long count = 0;
      double loss = 0;
      for (Packet.Reader answer : answers) {
        count += answer.getInt();
        loss += answer.getDouble();
      }
      double[] gradient = sum.total();
      for (int j = 0; j < gradient.length; j++) {
        gradient[j] /= (double) count;
      }
      means.add(new Mean(count, loss / (double) count, gradient));
    }
    return means;
  }

  @Override
  public void close() {
    try (cache) {
      engine.close();
    }
  }
}
