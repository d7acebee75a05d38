package dev.stillpoint.parallel;

import dev.stillpoint.objective.Activation;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.Sampling;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one worker must know of the run.
 *
 * @param weightScale turns an example weight into one of mean 1
 * @param scale the scale of each of the shard's columns, or null if all are 1
 */
@SuppressWarnings({"ArrayRecordComponent", "EnumOrdinal"}) // Both ends run the same jar.
record Context(
    Architecture architecture,
    double weightScale,
    double @Nullable [] scale,
    Sampler sampler,
    Tickets tickets,
    Network network) {

  /**
   * The rest of a network's scaling.
   *
   * @param centres of the shard's columns; empty if nothing is centred
   * @param centreSquare the squared norm of all features' centres
   */
  record Network(double[] centres, double centreSquare, double outputScale) {}

  /** The shard's place in importance sampling: the score of a ticket, and the tickets' counts. */
  record Tickets(double score, long before, long all) {}

  void write(Packet out) {
    out.putInt(architecture.hidden().size());
    architecture.hidden().forEach(out::putInt);
    out.putInt(architecture.loss().kind().ordinal()).putDouble(architecture.loss().width());
    out.putInt(architecture.features()).putInt(architecture.outputs());
    out.putInt(architecture.activation().ordinal()).putInt(architecture.intercept() ? 1 : 0);
    out.putInt(scale == null ? -1 : scale.length);
    if (scale != null) {
      out.putDoubles(scale, 0, scale.length);
    }
    out.putDouble(weightScale).putInt(sampler.scheme().ordinal());
    out.putLong(sampler.rows()).putLong(sampler.batchSize()).putLong(sampler.seed());
    out.putDouble(tickets.score()).putLong(tickets.before()).putLong(tickets.all());
    out.putInt(network.centres().length).putDoubles(network.centres(), 0, network.centres().length);
    out.putDouble(network.centreSquare()).putDouble(network.outputScale());
  }

  static Context read(Packet.Reader in) {
    List<Integer> hidden = new ArrayList<>();
    for (int layers = in.getInt(); layers > 0; layers--) {
      hidden.add(in.getInt());
    }
    Architecture architecture =
        new Architecture(
            new Loss(Loss.Kind.values()[in.getInt()], in.getDouble()),
            in.getInt(),
            in.getInt(),
            hidden,
            Activation.values()[in.getInt()],
            in.getInt() == 1);
    int scaled = in.getInt();
    double[] scale = scaled < 0 ? null : in.getDoubles(scaled);
    return new Context(
        architecture,
        in.getDouble(),
        scale,
        new Sampler(Sampling.values()[in.getInt()], in.getLong(), in.getLong(), in.getLong()),
        new Tickets(in.getDouble(), in.getLong(), in.getLong()),
        new Network(in.getDoubles(in.getInt()), in.getDouble(), in.getDouble()));
  }
}
