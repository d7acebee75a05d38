package dev.stillpoint.parallel;

import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.objective.Architecture;
import java.util.List;

/** The driver's end of every operation: the shards, their columns, and the count of rows read. */
final class Link {
  final Rounds rounds;
  final Columns columns;
  final List<ShardInfo> shards;
  final Architecture architecture;
  final long rows;
  final long entries;
  final int k;
  final int firstLayerSize;
  final int tailSize;
  long rowsRead;

  Link(Exchange exchange, List<ShardInfo> shards, Architecture architecture, Columns columns) {
    this.shards = shards;
    this.architecture = architecture;
    this.columns = columns;
    rounds = new Rounds(exchange, shards);
    rows = shards.stream().mapToLong(ShardInfo::rows).sum();
    entries = shards.stream().mapToLong(ShardInfo::entries).sum();
    k = architecture.margins();
    firstLayerSize = architecture.firstLayerSize();
    tailSize = architecture.tailSize();
  }

  /** Runs an operation that reads every row; see {@link Rounds#run}. */
  void pass(Operation operation, long perColumn, Rounds.Request request, Rounds.Reply reply) {
    rounds.run(operation, perColumn, request, reply);
    rowsRead += rows;
  }

  /** Writes parameters for {@link Parameters#read}. */
  void putParameters(int shard, double[] parameters, Packet out) {
    columns.put(shard, parameters, 1, k, out);
    out.putDoubles(parameters, firstLayerSize, tailSize);
  }

  /** Adds what {@link Parameters#write} wrote to sum. */
  void addParameters(int shard, Packet.Reader in, double[] sum) {
    columns.add(shard, in, k, sum);
    Columns.addRange(in, tailSize, sum, firstLayerSize);
  }
}
