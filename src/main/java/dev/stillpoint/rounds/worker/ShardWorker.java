package dev.stillpoint.rounds.worker;

import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.rounds.Codec;
import dev.stillpoint.rounds.Context;
import dev.stillpoint.rounds.Header;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.Worker;
import dev.stillpoint.rounds.WorkerArrays;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers the requests of a round over one shard. Passes walk the rows together. */
public final class ShardWorker implements Worker {
  /** Passes go together while their arrays fit the processor's cache; else one after another. */
  private static final long CACHED_DOUBLES = 1 << 17;

  private final Shard shard;
  private final List<TiledBlocks> tiles;
  private final WorkerArrays arrays;
  private final ArrayPool pool;
  private final Map<Integer, Remembered> sessions = new HashMap<>();
  private final List<Begun> begun = new ArrayList<>();

  private static final class Remembered {
    final LocalData data;
    final int context;
    int anchor;

    Remembered(LocalData data, int context) {
      this.data = data;
      this.context = context;
    }
  }

  private record Begun(
      Question.Work<? extends Record> work, @Nullable Sweep sweep, Context context) {}

  public ShardWorker(Shard shard) {
    this.shard = shard;
    tiles = TiledBlocks.of(shard);
    arrays = new WorkerArrays(shard);
    pool = new ArrayPool(!shard.isOnDisk());
  }

  @Override
  public void serve(Packet request, List<double[]> shared, Packet reply, Packet terms) {
    arrays.beginRound(shared, terms);
    Packet.Reader in = request.reader();
    for (int closed = in.getInt(); closed > 0; closed--) {
      sessions.remove(in.getInt());
    }
    begun.clear();
    reply.clear().putInt(Header.ANSWERED);
    for (int count = in.getInt(); count > 0; count--) {
      if (!take(Header.read(in), in, reply)) {
        finish(null);
        reply.clear().putInt(Header.FORGOTTEN);
        terms.clear();
        break;
      }
    }
    finish(reply);
    arrays.endRound();
  }

  @Override
  public void stay() {
    tiles.forEach(TiledBlocks::last);
  }

  /** Begins on one request; false if this worker lacks what it needs. */
  private boolean take(Header header, Packet.Reader in, Packet reply) {
    Remembered session = sessions.get(header.session());
    if (header.withContext()) {
      Context context =
          Codec.receive(Context.class, in, form -> form.receive(in, arrays, null, double[]::new));
      if (session == null || session.context != header.context()) {
        session = new Remembered(new LocalData(shard, tiles, pool, context), header.context());
        sessions.put(header.session(), session);
      }
    }
    if (session == null || session.context != header.context()) {
      return false;
    }
    if (header.withAnchor()) {
      finish(reply);
      begin(Codec.getClass(in), session.data, in);
      finish(null);
    }
    if (header.withAnchor() || header.setsAnchor()) {
      session.anchor = header.anchor();
    } else if (header.anchor() != 0 && header.anchor() != session.anchor) {
      return false;
    }
    Class<?> type = Codec.getClass(in);
    if (Service.class.isAssignableFrom(type)) {
      finish(reply);
      service(type.asSubclass(Service.class), session.data).serve(in, arrays, reply);
    } else {
      if (!begin(type, session.data, in).leavesAnchor(session.data)) {
        session.anchor = 0;
      }
      if (pool.lentDoubles() > CACHED_DOUBLES) {
        finish(reply);
      }
    }
    return true;
  }

  private Question<?> begin(Class<?> type, LocalData data, Packet.Reader in) {
    Question<?> question =
        Codec.receive(
            type.asSubclass(Question.class),
            in,
            form -> form.receive(in, arrays, data.context, pool::take));
    begun.add(
        new Begun(question.begin(data), question.isPass() ? data.sweep() : null, data.context));
    return question;
  }

  /** Shows each chunk to all the work that has begun, and writes the answers if they are wanted. */
  private void finish(@Nullable Packet reply) {
    if (begun.isEmpty()) {
      return;
    }
    boolean more = true;
    while (more) {
      more = false;
      for (int i = 0; i < begun.size(); i++) {
        Sweep sweep = begun.get(i).sweep();
        if (sweep != null && sweep.next()) {
          begun.get(i).work().add(sweep);
          more = true;
        }
      }
    }
    for (Begun each : begun) {
      Record answer = each.work().end();
      if (reply != null) {
        Codec.reply(answer, arrays, each.context(), reply);
      }
    }
    begun.clear();
    pool.reclaim();
  }

  private static <S extends Service> S service(Class<S> type, LocalData data) {
    return data.kept(
        type,
        local -> {
          try {
            return type.getConstructor(LocalData.class).newInstance(local);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        });
  }
}
