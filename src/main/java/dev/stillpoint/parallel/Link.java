package dev.stillpoint.parallel;

import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.optim.Scaling;
import java.util.List;

/** The driver's end of every operation: the shards, their columns, and the count of rows read. */
final class Link {
  final Rounds rounds;
  final Columns columns;
  final Centres centres;
  final List<ShardInfo> shards;
  final Architecture architecture;
  final long rows;
  final long entries;
  final int k;
  final int firstLayerSize;
  private final int firstBias;
  long rowsRead;

  Link(Exchange exchange, List<ShardInfo> shards, Scaling scaling) {
    this.shards = shards;
    architecture = scaling.shape();
    columns = new Columns(shards, scaling.factors());
    centres = new Centres(scaling.centres());
    rounds = new Rounds(exchange, shards);
    rows = shards.stream().mapToLong(ShardInfo::rows).sum();
    entries = shards.stream().mapToLong(ShardInfo::entries).sum();
    k = architecture.margins();
    firstLayerSize = architecture.firstLayerSize();
    firstBias = architecture.weights();
  }

  /** Runs an operation that reads every row; see {@link Rounds#run}. */
  void pass(Operation operation, long perColumn, Rounds.Request request, Rounds.Reply reply) {
    rounds.run(operation, perColumn, request, reply);
    rowsRead += rows;
  }

  /** Writes parameters for {@link Parameters#read}. */
  void putParameters(int shard, double[] parameters, Packet out) {
    columns.put(shard, parameters, 1, k, out);
    putTail(parameters, 1, out);
  }

  /** Adds what {@link Parameters#write} wrote to sum. */
  void addParameters(int shard, Packet.Reader in, double[] sum) {
    columns.add(shard, in, k, sum);
    addTail(in, sum);
  }

  /** Writes the tail of parameters whose first layer is still to be multiplied by scale. */
  void putTail(double[] parameters, double scale, Packet out) {
    centres.putTail(parameters, scale, k, firstLayerSize, firstBias, out);
  }

  void addTail(Packet.Reader in, double[] sum) {
    centres.addTail(in, k, firstLayerSize, firstBias, sum);
  }
}
