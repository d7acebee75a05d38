package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.allreduce.Peers;
import dev.stillpoint.cluster.allreduce.SliceDriver;
import dev.stillpoint.cluster.allreduce.SliceOwner;
import dev.stillpoint.cluster.allreduce.Slices;
import dev.stillpoint.rounds.Codec;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * How a round's arrays reach remote tasks and how their terms return: inside the orders and
 * answers, or if they are wide, by way of the other executors. A message to a task opens with the
 * route and one more packet, which holds the shared arrays or a slice of them.
 */
final class ArrayRoute {
  /** From so many bytes through the driver on, the further round trips pay. */
  private static final long WIDE_BYTES = 4 << 20;

  private static final int INLINE = 0;
  private static final int WIDE = 1;

  /** No order follows, but an instruction for the executor's {@link SliceOwner}. */
  private static final int FOR_OWNER = 2;

  private static final Packet TO_OWNER = new Packet().putInt(FOR_OWNER);

  final Packet route = new Packet();
  final Packet arrays = new Packet();

  static boolean isWide(SharedArrays sharedArrays, int tasks) {
    return Slices.areWorthwhile(sharedArrays, tasks, WIDE_BYTES);
  }

  static List<Packet> toOwner(Packet instruction, Packet slice) {
    return List.of(TO_OWNER, slice, instruction);
  }

  void inline(SharedArrays sharedArrays) {
    Slices whole = Slices.whole(sharedArrays);
    Codec.write(whole, route.clear().putInt(INLINE));
    whole.copy(sharedArrays.shared(), 0, arrays);
  }

  /** Brings the shared arrays to the executors, ahead of the orders. */
  void wide(SharedArrays sharedArrays, SliceDriver driver, Peers peers) {
    route.clear().putInt(WIDE).putLong(driver.share(sharedArrays, peers));
    Codec.write(driver.slicesOfSums(sharedArrays), route);
    arrays.clear();
  }

  /** The task's end. */
  static final class Receiver implements AutoCloseable {
    private final HeldShards<?> shards;
    private final SliceOwner owner;
    private final List<double[]> shared = new ArrayList<>();

    Receiver(String job, HeldShards<?> shards) {
      this.shards = shards;
      owner = new SliceOwner(job);
    }

    /** Returns the answer. It throws only if new tasks may do better. */
    List<Packet> serve(List<Packet> message) {
      Packet.Reader in = message.get(0).reader();
      try {
        switch (in.getInt()) {
          case INLINE -> {
            owner.enter(0);
            Slices whole = Codec.read(Slices.class, in);
            whole.allocate(shared);
            whole.paste(message.get(1), 0, shared);
            shards.serve(message, shared, null);
          }
          case WIDE -> {
            owner.enter(in.getLong());
            Slices slices = Codec.read(Slices.class, in);
            shards.serve(
                message, owner.gathered(), (terms, shard) -> owner.offer(shard, terms, slices));
          }
          default -> {
            return List.of(new Packet(), owner.follow(message.get(2).reader(), message.get(1)));
          }
        }
        return shards.answer();
      } catch (OutOfMemoryError e) {
        return List.of(WorkerStatus.writeFailure(new Packet(), e));
      } catch (ExecutionException | InterruptedException e) {
        throw new IllegalStateException(
            "Fetching from another executor failed: " + e.getCause(), e);
      }
    }

    @Override
    public void close() {
      owner.close();
    }
  }
}
