package dev.stillpoint.rounds.driver;

import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.rounds.Codec;
import dev.stillpoint.rounds.Exchange;
import dev.stillpoint.rounds.Header;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import dev.stillpoint.rounds.worker.Question;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends any number of requests to every shard in one message, and reads the replies in shard order.
 */
final class Rounds {
  /** A request of a session, on its way to these shards. */
  record Pending(Rounds rounds, Session session, Request request) {}

  final List<ShardInfo> shards;
  final long rows;
  final long entries;
  final double weight;
  long passes;

  private final Exchange exchange;
  private final SharedArrays sharedArrays = new SharedArrays();
  private final @Nullable Packet[] requests;
  private final Packet[] packets;
  private final List<Integer> closed = new ArrayList<>();

  Rounds(Exchange exchange, List<ShardInfo> shards) {
    this.exchange = exchange;
    this.shards = shards;
    rows = shards.stream().mapToLong(ShardInfo::rows).sum();
    entries = shards.stream().mapToLong(ShardInfo::entries).sum();
    weight = shards.stream().mapToDouble(ShardInfo::weight).sum();
    requests = new Packet[shards.size()];
    packets = new Packet[shards.size()];
    Arrays.setAll(packets, shard -> new Packet());
  }

  /** Has the workers drop a session with the next round. */
  void close(Session session) {
    closed.add(session.id);
  }

  /** Serves the requests, with one round for each data set. */
  static void serve(List<Pending> pending) {
    if (pending.size() == 1) {
      pending.get(0).rounds().run(pending);
      return;
    }
    Map<Rounds, List<Pending>> byDataSet = new LinkedHashMap<>();
    for (Pending each : pending) {
      byDataSet.computeIfAbsent(each.rounds(), rounds -> new ArrayList<>()).add(each);
    }
    // Inquiries that share a question each bring it.
    byDataSet.forEach((rounds, asked) -> rounds.run(asked.stream().distinct().toList()));
  }

  private void run(List<Pending> pending) {
    boolean attach = !exchange.keepsWorkers();
    Packet[] replies = send(pending, attach, true);
    for (int shard = 0; shard < requests.length && !attach; shard++) {
      if (requests[shard] != null && replies[shard].reader().getInt() == Header.FORGOTTEN) {
        attach = true;
        replies = send(pending, true, false);
      }
    }
    sharedArrays.clear();
    read(pending, replies);
    closed.clear();
    Map<Session, Double> passed = new HashMap<>(0);
    for (Pending each : pending) {
      each.session().contextSent = true;
      if (each.request().isPass()) {
        passed.merge(each.session(), each.request().share(), Math::max);
      }
    }
    passed.forEach((session, share) -> session.rowsRead += Math.round(share * (double) rows));
    passes += passed.isEmpty() ? 0 : 1;
  }

  private void read(List<Pending> pending, Packet[] replies) {
    for (int shard = 0; shard < requests.length; shard++) {
      if (requests[shard] != null) {
        Packet.Reader in = replies[shard].reader();
        in.getInt();
        for (Pending each : pending) {
          long before = in.bytesRead();
          each.request().read(shard, in);
          each.session().bytesReceived += in.bytesRead() - before;
        }
      }
    }
  }

  private Packet[] send(List<Pending> pending, boolean attach, boolean counted) {
    sharedArrays.clear();
    boolean shared = !attach;
    for (Pending each : pending) {
      long before = sharedArrays.termBytes();
      each.request().expect(sharedArrays);
      each.session().bytesReceived += counted ? sharedArrays.termBytes() - before : 0;
      shared &= each.session().contextSent && each.request().isShared();
    }
    Arrays.fill(requests, null);
    int written = 0;
    for (int shard = 0; shard < requests.length; shard++) {
      if (shards.get(shard).rows() == 0) {
        continue;
      }
      if (written == 0 || !shared) {
        Packet out = packets[written++].clear().putInt(closed.size());
        for (int id : closed) {
          out.putInt(id);
        }
        out.putInt(pending.size());
        for (int i = 0; i < pending.size(); i++) {
          boolean first = i == 0 || pending.get(i - 1).session() != pending.get(i).session();
          write(pending.get(i), shard, attach, first, out);
        }
      }
      requests[shard] = packets[written - 1];
    }
    return exchange.round(requests, sharedArrays);
  }

  private void write(Pending pending, int shard, boolean attach, boolean first, Packet out) {
    Session session = pending.session();
    Request request = pending.request();
    boolean withContext = first && (attach || !session.contextSent);
    Question<?> anchor = attach && request.needsAnchor() ? session.anchor : null;
    int anchorVersion = request.needsAnchor() || request.setsAnchor() ? session.anchorVersion : 0;
    new Header(
            session.id,
            session.contextVersion,
            anchorVersion,
            request.setsAnchor(),
            withContext,
            anchor != null)
        .write(out);
    if (withContext) {
      Codec.send(session.context.apply(shard), session.columns, sharedArrays, out);
    }
    if (anchor != null) {
      Codec.putClass(anchor.getClass(), out);
      Codec.send(anchor, session.columns, sharedArrays, out);
    }
    Codec.putClass(request.type(), out);
    request.write(shard, sharedArrays, out);
  }
}
