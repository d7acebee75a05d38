package dev.stillpoint.cluster.engine;

import dev.stillpoint.InputException;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** The shards and workers of one resident task. It fetches a shard when first asked about it. */
final class HeldShards<S> {
  /** Spark does not evict a cached partition until its iterator has reached the end. */
  private record Held(Iterator<?> pin, Worker worker) {}

  private final IntFunction<Iterator<S>> partitions;
  private final Workers<S> workers;
  private final @Nullable Held[] held;
  private final List<Packet> answer = new ArrayList<>();
  private final Packet passing = new Packet();

  HeldShards(int shards, IntFunction<Iterator<S>> partitions, Workers<S> workers) {
    this.partitions = partitions;
    this.workers = workers;
    held = new Held[shards];
  }

  /**
   * Carries out a {@link WorkOrder}. It throws only if running the task again may help.
   *
   * @param outlet takes each shard's terms in place of the answer, if it is there
   */
  void serve(List<Packet> order, List<double[]> shared, @Nullable ObjIntConsumer<Packet> outlet) {
    int count = 0;
    Packet status = answerAt(count++).clear();
    boolean fetching = false;
    try {
      for (Packet.Reader in = order.get(WorkOrder.HEADER).reader(); in.hasInts(); ) {
        int shard = in.getInt();
        int request = in.getInt();
        if (request == WorkOrder.DROP) {
          drop(shard);
          continue;
        }
        Held own = held[shard];
        if (own == null) {
          fetching = true;
          Iterator<S> pin = partitions.apply(shard);
          S rows = pin.next();
          fetching = false;
          own = new Held(pin, workers.create(rows));
          own.worker().stay();
          held[shard] = own;
        }
        Packet reply = answerAt(count++);
        Packet terms = answerAt(count++).clear();
        own.worker()
            .serve(order.get(request), shared, reply, outlet == null ? terms : passing.clear());
        if (outlet != null) {
          outlet.accept(passing, shard);
        }
      }
    } catch (RuntimeException | Error e) {
      if (fetching && !isFinal(e)) {
        throw e;
      }
      count = 1;
      WorkerStatus.writeFailure(status, e);
    }
    MessageReader.resize(answer, count);
  }

  /** The answer to the last order. */
  List<Packet> answer() {
    return answer;
  }

  synchronized void dropAll() {
    for (int shard = 0; shard < held.length; shard++) {
      drop(shard);
    }
  }

  private static boolean isFinal(Throwable thrown) {
    return thrown instanceof OutOfMemoryError
        || ExceptionUtils.indexOfType(thrown, InputException.class) >= 0;
  }

  private Packet answerAt(int place) {
    if (place == answer.size()) {
      answer.add(new Packet());
    }
    return answer.get(place);
  }

  private void drop(int shard) {
    Held own = held[shard];
    held[shard] = null;
    if (own != null && own.pin().hasNext()) {
      throw new IllegalStateException("A partition holds more than one shard");
    }
  }
}
