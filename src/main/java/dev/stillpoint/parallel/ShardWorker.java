package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Shard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Serves the requests of {@link ShardedData} over one shard. */
public final class ShardWorker implements Worker {
  private final Shard shard;
  private final List<Panel> panels;
  private @Nullable Parts parts;
  private int contextVersion;
  private int anchorVersion;

  private record Parts(LocalData data, LocalSteps steps, LocalAnchor anchor) {}

  public ShardWorker(Shard shard) {
    this.shard = shard;
    panels = Panel.of(shard);
  }

  @Override
  public void serve(Packet request, Packet reply) {
    Packet.Reader in = request.reader();
    Operation operation = Operation.of(in.getInt());
    int wantedContext = in.getInt();
    int wantedAnchor = in.getInt();
    if (in.getInt() == 1) {
      LocalData data = new LocalData(shard, panels, Context.read(in));
      parts = new Parts(data, new LocalSteps(data), new LocalAnchor(data));
      contextVersion = wantedContext;
      anchorVersion = 0;
      if (operation.needsAnchor()) {
        parts.anchor().restore(in);
        anchorVersion = wantedAnchor;
      }
    }
    reply.clear();
    if (parts == null
        || contextVersion != wantedContext
        || (operation.needsAnchor() && anchorVersion != wantedAnchor)) {
      reply.putInt(Rounds.FORGOTTEN);
      return;
    }
    answer(parts, operation, in, reply.putInt(Rounds.ANSWERED));
    if (operation == Operation.ANCHOR) {
      anchorVersion = wantedAnchor;
    }
  }

  private static void answer(Parts parts, Operation operation, Packet.Reader in, Packet out) {
    LocalData data = parts.data();
    switch (operation) {
      case PASS -> Passes.servePass(data, in, out);
      case HESSIAN_PRODUCT -> Passes.serveHessianProduct(data, in, out);
      case INTERCEPT_SLOPES -> Passes.serveInterceptSlopes(data, in, out);
      case STEP -> parts.steps().serve(data.source(), data.head, null, in, out);
      case ANCHOR -> parts.anchor().serve(in, out);
      case ANCHORED_STEP -> parts.anchor().serveStep(parts.steps(), in, out);
      case STIFFNESS_GRAMS -> parts.anchor().serveGrams(in, out);
      case ROW_NORMS -> ShardedStatistics.serveRowNorms(data, out);
      case TICKETS -> out.putLong(data.countTickets(in.getDouble())[data.rows - 1]);
      case SECOND_MOMENTS -> ShardedStatistics.serveSecondMoments(data, out);
      case SECOND_MOMENT_PRODUCT -> ShardedStatistics.serveProduct(data, in, out);
      case LABEL_SUMS -> ShardedStatistics.serveLabelSums(data, in, out);
      case LARGEST_SLOPES -> Passes.serveLargestSlopes(data, in, out);
      case DEVIATIONS -> ShardedStatistics.serveDeviations(data, in, out);
    }
  }
}
