package dev.stillpoint.rounds;

import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.BatchGradients;
import dev.stillpoint.rounds.worker.ShardWorker;
import java.util.stream.IntStream;

/** Makes real workers that set off an action in the middle of a step or of an exact pass. */
public enum Tripwire {
  IN_A_STEP(BatchGradients.Local.class, 13),
  IN_A_PASS(AnchorPass.class, 2);

  private final Class<?> kind;
  private final int occurrence;

  Tripwire(Class<?> kind, int occurrence) {
    this.kind = kind;
    this.occurrence = occurrence;
  }

  /** The action comes after the work and before the reply. */
  public Worker worker(Shard shard, Runnable action) {
    Worker real = new ShardWorker(shard);
    real.stay();
    int[] seen = {0};
    return (request, shared, reply, terms) -> {
      real.serve(request, shared, reply, terms);
      if (kind.equals(kindOf(request)) && ++seen[0] == occurrence) {
        action.run();
      }
    };
  }

  private static Class<?> kindOf(Packet request) {
    Packet.Reader in = request.reader();
    IntStream.range(0, in.getInt() + 1).forEach(closedOrCount -> in.getInt());
    Header header = Header.read(in);
    if (header.withContext()) {
      // An array's place and its values to a feature.
      Codec.receive(Context.class, in, form -> new double[] {in.getInt(), in.getInt()});
    }
    return header.withAnchor() ? BatchGradients.Local.class : Codec.getClass(in);
  }
}
