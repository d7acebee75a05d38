package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.allreduce.SliceShuffle;
import dev.stillpoint.cluster.allreduce.Slices;
import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.cluster.spark.Progress;
import dev.stillpoint.cluster.spark.RunningJob;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** One round of the jobs engine: a Spark job with new workers. No slot is held between rounds. */
final class RoundJob<S> {
  /** A broadcast costs milliseconds, so requests up to this total travel with the job instead. */
  private static final int INLINE_BYTES = 64 << 10;

  /** So does a request below this, however many there are. */
  private static final int SHORT_BYTES = 1 << 10;

  /** From so many bytes of terms on, a shuffle adds them up. */
  private static final long WIDE_BYTES = 8 << 20;

  /** In local mode a shuffle only bounds the memory. */
  private static final long WIDE_BYTES_LOCALLY = 256 << 20;

  private final Workload<S> work;
  private final JavaRDD<S> rdd;
  private final List<Broadcast<?>> broadcasts = new ArrayList<>();

  RoundJob(Workload<S> work, int dataSet) {
    this.work = work;
    rdd = work.data().get(dataSet).rdd();
  }

  Packet[] run(@Nullable Packet[] requests, SharedArrays sharedArrays) {
    Jobs.checkInterrupt();
    Jobs.checkRunning(rdd.context());
    try {
      double[][] arrays = sharedArrays.shared().toArray(double[][]::new);
      Shipped<double[][]> shared = ship(arrays, sharedArrays.sharedBytes());
      Serve<S> serve = new Serve<>(work.workers(), pack(requests), shared);
      Packet[] replies = new Packet[requests.length];
      if (Slices.areWorthwhile(
          sharedArrays, 0, rdd.context().isLocal() ? WIDE_BYTES_LOCALLY : WIDE_BYTES)) {
        SliceShuffle.sum(
                rdd.mapPartitionsWithIndex(serve::output, false), sharedArrays, work.notes())
            .forEach((shard, answer) -> replies[shard] = read(answer).get(1));
      } else {
        collect(serve, sharedArrays, replies);
      }
      return replies;
    } finally {
      if (!rdd.context().isStopped()) {
        broadcasts.forEach(Broadcast::destroy);
      }
    }
  }

  private void collect(Serve<S> serve, SharedArrays sharedArrays, Packet[] replies) {
    List<Integer> asked = serve.requests.keySet().stream().sorted().toList();
    AtomicReferenceArray<byte[]> answers = new AtomicReferenceArray<>(asked.size());
    RunningJob.submit(rdd.rdd(), asked, serve, answers::set).await(work.notes());
    sharedArrays.zeroSums();
    for (int place = 0; place < asked.size(); place++) {
      List<Packet> answer = read(answers.getAndSet(place, new byte[0]));
      replies[asked.get(place)] = answer.get(1);
      sharedArrays.merge(answer.get(2));
    }
  }

  private static List<Packet> read(byte[] message) {
    List<Packet> answer = MessageReader.whole(message);
    WorkerStatus.check(answer.get(0));
    return answer;
  }

  /** Wraps each distinct request once, so that an executor fetches only those that it serves. */
  private Map<Integer, Shipped<byte[]>> pack(@Nullable Packet[] requests) {
    long bytes =
        Arrays.stream(requests)
            .filter(Objects::nonNull)
            .distinct()
            .mapToLong(Packet::byteSize)
            .sum();
    IdentityHashMap<Packet, Shipped<byte[]>> byRequest = new IdentityHashMap<>();
    Map<Integer, Shipped<byte[]>> byShard = new HashMap<>();
    for (int shard = 0; shard < requests.length; shard++) {
      Packet request = requests[shard];
      if (request != null) {
        long total = request.byteSize() < SHORT_BYTES ? 0 : bytes;
        byShard.put(shard, byRequest.computeIfAbsent(request, r -> ship(r.toBytes(), total)));
      }
    }
    return byShard;
  }

  private <T extends Serializable> Shipped<T> ship(T value, long bytes) {
    if (bytes <= INLINE_BYTES) {
      return () -> value;
    }
    Shared<T> shared = Shared.of(rdd.context(), value);
    broadcasts.add(shared.broadcast());
    return shared::value;
  }

  /** A value that a task can get. */
  private interface Shipped<T> extends Supplier<T>, Serializable {}

  private record Serve<S>(
      Workers<S> workers, Map<Integer, Shipped<byte[]>> requests, Shipped<double[][]> shared)
      implements RunningJob.Task<S, byte[]> {
    @Override
    public byte[] apply(scala.collection.Iterator<S> partition) {
      return MessageWriter.whole(answer(TaskContext.getPartitionId(), partition.next()));
    }

    Iterator<SliceShuffle.Output> output(int shard, Iterator<S> partition) {
      if (!requests.containsKey(shard)) {
        return Collections.emptyIterator();
      }
      List<Packet> answer = answer(shard, partition.next());
      byte[] rest = MessageWriter.whole(answer.subList(0, 2));
      return List.of(new SliceShuffle.Output(shard, rest, answer.get(2))).iterator();
    }

    /** The status, the reply and the terms. */
    private List<Packet> answer(int index, S shard) {
      Packet request =
          new Packet().read(ByteBuffer.wrap(Objects.requireNonNull(requests.get(index)).get()));
      List<double[]> arrays = Arrays.asList(shared.get());
      Packet reply = new Packet();
      Packet terms = new Packet();
      try {
        Progress.computing(() -> workers.create(shard).serve(request, arrays, reply, terms));
        return List.of(new Packet(), reply, terms);
      } catch (RuntimeException | Error e) {
        return List.of(WorkerStatus.writeFailure(new Packet(), e), reply.clear(), terms.clear());
      }
    }
  }
}
