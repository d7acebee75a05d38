package dev.stillpoint.engine;

import dev.stillpoint.linalg.Shard;
import dev.stillpoint.parallel.Packet;
import dev.stillpoint.spark.Jobs;
import dev.stillpoint.spark.Progress;
import dev.stillpoint.spark.RunningJob;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Runs a Spark job, with new workers, for each round. It holds no slot between rounds. */
final class JobsEngine {
  /** A broadcast costs milliseconds, so requests up to this total travel with the job instead. */
  private static final int INLINE_BYTES = 64 << 10;

  private final List<CachedShards> data;
  private final WorkerFactory workers;
  private final Consumer<String> notes;

  JobsEngine(List<CachedShards> data, WorkerFactory workers, Consumer<String> notes) {
    this.data = data;
    this.workers = workers;
    this.notes = notes;
  }

  Packet[] round(int dataSet, @Nullable Packet[] requests) {
    Jobs.checkInterrupt();
    JavaRDD<Shard> rdd = data.get(dataSet).rdd();
    Jobs.checkRunning(rdd.context());
    List<Broadcast<byte[][]>> broadcasts = new ArrayList<>();
    try {
      Map<Integer, Request> packed = pack(requests, rdd, broadcasts);
      List<Integer> asked = packed.keySet().stream().sorted().toList();
      AtomicReferenceArray<byte[][]> answers = new AtomicReferenceArray<>(asked.size());
      RunningJob.submit(rdd.rdd(), asked, new Serve(workers, packed), answers::set).await(notes);
      Packet[] replies = new Packet[requests.length];
      for (int place = 0; place < asked.size(); place++) {
        List<Packet> answer = MessageReader.all(answers.getAndSet(place, new byte[0][]));
        WorkerStatus.check(answer.get(0));
        replies[asked.get(place)] = answer.get(1);
      }
      return replies;
    } finally {
      if (!rdd.context().isStopped()) {
        broadcasts.forEach(Broadcast::destroy);
      }
    }
  }

  /** Wraps each distinct request once, so that an executor fetches only those that it serves. */
  private static Map<Integer, Request> pack(
      @Nullable Packet[] requests, JavaRDD<Shard> rdd, List<Broadcast<byte[][]>> broadcasts) {
    long bytes =
        Arrays.stream(requests)
            .filter(Objects::nonNull)
            .distinct()
            .mapToLong(Packet::byteSize)
            .sum();
    IdentityHashMap<Packet, Request> byRequest = new IdentityHashMap<>();
    Map<Integer, Request> byShard = new HashMap<>();
    for (int shard = 0; shard < requests.length; shard++) {
      Packet request = requests[shard];
      if (request == null) {
        continue;
      }
      if (!byRequest.containsKey(request)) {
        byte[][] fragments = MessageWriter.all(List.of(request));
        if (bytes <= INLINE_BYTES) {
          byRequest.put(request, () -> fragments);
        } else {
          Broadcast<byte[][]> broadcast = new JavaSparkContext(rdd.context()).broadcast(fragments);
          broadcasts.add(broadcast);
          byRequest.put(request, broadcast::value);
        }
      }
      byShard.put(shard, byRequest.get(request));
    }
    return byShard;
  }

  /** The fragments of one request. */
  private interface Request extends Supplier<byte[][]>, Serializable {}

  private record Serve(WorkerFactory workers, Map<Integer, Request> packed)
      implements RunningJob.Task<Shard, byte[][]> {
    @Override
    public byte[][] apply(Iterator<Shard> partition) {
      Shard shard = partition.next();
      Request own = Objects.requireNonNull(packed.get(TaskContext.getPartitionId()));
      Packet request = MessageReader.all(own.get()).get(0);
      Packet status = new Packet();
      Packet reply = new Packet();
      try {
        Progress.computing(() -> workers.create(shard).serve(request, reply));
      } catch (RuntimeException | Error e) {
        reply.clear();
        WorkerStatus.writeFailure(status, e);
      }
      return MessageWriter.all(List.of(status, reply));
    }
  }
}
