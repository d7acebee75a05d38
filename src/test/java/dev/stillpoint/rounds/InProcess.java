package dev.stillpoint.rounds;

import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.math.linalg.SpillFile;
import dev.stillpoint.math.linalg.SpilledBlocks;
import dev.stillpoint.rounds.worker.ShardWorker;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.Uncheck;

/** An exchange without Spark, which serves the shards one after another. */
public final class InProcess implements Exchange {
  private final List<Shard> shards;
  private final Worker[] workers;
  private final Packet[] replies;
  private final Packet terms = new Packet();
  private BooleanSupplier loseWorker = () -> false;
  private boolean keepsWorkers = true;
  private long bytesSent;
  private long bytesAnswered;

  /** With all rows in a file. */
  public InProcess spilledTo(SpillFile file) {
    return new InProcess(
        shards.stream().map(shard -> Uncheck.get(() -> SpilledBlocks.of(shard, file))).toList());
  }

  public InProcess(List<Shard> shards) {
    this.shards = shards;
    workers = shards.stream().map(ShardWorker::new).toArray(Worker[]::new);
    replies = shards.stream().map(shard -> new Packet()).toArray(Packet[]::new);
  }

  /** Replaces a worker before a request whenever the supplier says so. */
  public InProcess losingWorkers(BooleanSupplier when) {
    loseWorker = when;
    return this;
  }

  /** Gives every request a new worker, and says so. */
  public InProcess forgetful() {
    keepsWorkers = false;
    return losingWorkers(() -> true);
  }

  /** The size of all requests and replies so far. */
  public long bytesSent() {
    return bytesSent;
  }

  @Override
  public Packet[] round(Packet[] requests, SharedArrays sharedArrays) {
    sharedArrays.zeroSums();
    bytesSent += sharedArrays.sharedBytes();
    for (int shard = 0; shard < requests.length; shard++) {
      if (requests[shard] != null) {
        if (loseWorker.getAsBoolean()) {
          workers[shard] = new ShardWorker(shards.get(shard));
        }
        if (keepsWorkers) {
          workers[shard].stay();
        }
        workers[shard].serve(requests[shard], sharedArrays.shared(), replies[shard], terms.clear());
        sharedArrays.merge(terms);
        bytesAnswered += replies[shard].byteSize() + terms.byteSize();
        bytesSent += requests[shard].byteSize() + replies[shard].byteSize() + terms.byteSize();
      }
    }
    return replies;
  }

  @Override
  public boolean keepsWorkers() {
    return keepsWorkers;
  }

  /** The size of all replies so far. */
  public long bytesAnswered() {
    return bytesAnswered;
  }
}
