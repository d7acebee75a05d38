package dev.stillpoint.parallel;

import dev.stillpoint.linalg.ShardInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Asks every shard, and reads the replies in shard order, so that timing and placement cannot
 * change a sum.
 *
 * <p>A request names the versions of the two things that workers remember, the context and the
 * anchor. A worker that lacks one says so, and is asked again with both attached. That is all the
 * recovery there is: a lost worker changes no result.
 */
final class Rounds {
  static final int ANSWERED = 0;
  static final int FORGOTTEN = 1;

  /** Replies are read in waves of at most this many doubles, to bound the driver's memory. */
  private static final long WAVE_DOUBLES = 1L << 25;

  private static final AtomicInteger VERSIONS = new AtomicInteger();

  /** Writes a request for one shard. */
  @FunctionalInterface
  interface Request {
    void write(int shard, Packet out);
  }

  /** Reads the reply of one shard. */
  @FunctionalInterface
  interface Reply {
    void read(int shard, Packet.Reader in);
  }

  private record Remembered(int version, Request content) {}

  private final Exchange exchange;
  private final List<ShardInfo> shards;
  private final boolean sameColumns;
  private final @Nullable Packet[] requests;
  private final Packet[] packets;
  private Remembered context = new Remembered(0, (shard, out) -> {});
  private Remembered anchor = context;
  private boolean contextSent;

  Rounds(Exchange exchange, List<ShardInfo> shards) {
    this.exchange = exchange;
    this.shards = shards;
    sameColumns = shards.stream().allMatch(shard -> shard.rows() == 0 || shard.features() == null);
    requests = new Packet[shards.size()];
    packets = new Packet[shards.size()];
    Arrays.setAll(packets, shard -> new Packet());
  }

  void setContext(Request content) {
    context = new Remembered(VERSIONS.incrementAndGet(), content);
    contextSent = false;
  }

  /** Sets the anchor, whose content is the request that {@link Operation#ANCHOR} then sends. */
  void setAnchor(Request content) {
    anchor = new Remembered(VERSIONS.incrementAndGet(), content);
  }

  /**
   * Runs a request that differs between shards only in their columns.
   *
   * @param perColumn the number of doubles in a reply for each of the shard's columns
   */
  void run(Operation operation, long perColumn, Request request, Reply reply) {
    int from = 0;
    while (from < shards.size()) {
      int to = from + 1;
      long doubles = perColumn * shards.get(from).width();
      while (to < shards.size() && doubles + perColumn * shards.get(to).width() <= WAVE_DOUBLES) {
        doubles += perColumn * shards.get(to++).width();
      }
      wave(operation, from, to, sameColumns, request, reply);
      from = to;
    }
    contextSent = true;
  }

  /** Runs a request of its own for each shard, with short replies. */
  void runEach(Operation operation, Request request, Reply reply) {
    wave(operation, 0, shards.size(), false, request, reply);
    contextSent = true;
  }

  private void wave(
      Operation operation, int from, int to, boolean shared, Request request, Reply reply) {
    boolean attach = !contextSent || !exchange.keepsWorkers();
    Packet[] replies = send(operation, from, to, shared && !attach, attach, request);
    for (int shard = from; shard < to && !attach; shard++) {
      if (requests[shard] != null && replies[shard].reader().getInt() == FORGOTTEN) {
        attach = true;
        replies = send(operation, from, to, false, true, request);
      }
    }
    for (int shard = from; shard < to; shard++) {
      if (requests[shard] != null) {
        Packet.Reader in = replies[shard].reader();
        in.getInt();
        reply.read(shard, in);
      }
    }
  }

  private Packet[] send(
      Operation operation, int from, int to, boolean shared, boolean attach, Request request) {
    Arrays.fill(requests, null);
    int written = 0;
    for (int shard = from; shard < to; shard++) {
      if (shards.get(shard).rows() == 0) {
        continue;
      }
      if (written == 0 || !shared) {
        Packet out = packets[written++].clear();
        out.putInt(operation.code()).putInt(context.version()).putInt(anchor.version());
        out.putInt(attach ? 1 : 0);
        if (attach) {
          context.content().write(shard, out);
          if (operation.needsAnchor()) {
            anchor.content().write(shard, out);
          }
        }
        request.write(shard, out);
      }
      requests[shard] = packets[written - 1];
    }
    return exchange.round(requests);
  }
}
