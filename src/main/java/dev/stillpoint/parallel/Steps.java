package dev.stillpoint.parallel;

import dev.stillpoint.linalg.ShardInfo;
import dev.stillpoint.optim.Lane;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The driver's end of a step; {@link LocalSteps} is the worker's.
 *
 * <p>A dense step sends every weight. A sparse one sends only those that the batch uses: a worker
 * knows its next batch, so each reply names the columns for the step after it. One extra round
 * trip, with no step in it, starts that chain.
 */
final class Steps {
  static final long NO_STEP = -1;

  private final Link link;
  private final Operation operation;
  private final Rounds.Request header;
  private final boolean sparse;
  private final List<Wanted[]> wantedByLane = new ArrayList<>();
  private Lane[] announcedLanes = new Lane[0];
  private long announcedStep = NO_STEP;

  /** The features of one lane's next batch in one shard. */
  private static final class Wanted {
    int[] features = new int[0];
    int count;
  }

  /**
   * For batches of one size.
   *
   * @param header writes what the operation reads before the step itself
   */
  Steps(Link link, Operation operation, long batchSize, Rounds.Request header) {
    this.link = link;
    this.operation = operation;
    this.header = header;
    long columns = link.shards.stream().filter(s -> s.rows() > 0).mapToLong(ShardInfo::width).sum();
    sparse =
        link.shards.stream().allMatch(shard -> shard.rows() == 0 || shard.sparse())
            && (double) batchSize / link.rows * link.entries < columns;
  }

  void take(long step, long next, Lane[] lanes) {
    if (sparse && (step != announcedStep || !Arrays.equals(lanes, announcedLanes))) {
      while (wantedByLane.size() < lanes.length) {
        wantedByLane.add(link.shards.stream().map(shard -> new Wanted()).toArray(Wanted[]::new));
      }
      announcedLanes = lanes.clone();
      round(NO_STEP, step, lanes);
    }
    for (Lane lane : lanes) {
      lane.begin(!sparse);
    }
    round(step, sparse ? next : NO_STEP, lanes);
  }

  private void round(long step, long next, Lane[] lanes) {
    Rounds.Request request = (shard, out) -> write(shard, step, next, lanes, out);
    Rounds.Reply reply = (shard, in) -> read(shard, step, next, lanes, in);
    if (sparse) {
      link.rounds.runEach(operation, request, reply);
    } else {
      link.rounds.run(operation, (long) link.k * lanes.length, request, reply);
    }
    announcedStep = next;
  }

  private void write(int shard, long step, long next, Lane[] lanes, Packet out) {
    header.write(shard, out);
    out.putInt(sparse ? 1 : 0).putLong(step).putLong(next).putInt(lanes.length);
    for (int l = 0; l < lanes.length; l++) {
      Lane lane = lanes[l];
      out.putInt(lane.stream);
      if (step == NO_STEP) {
        continue;
      }
      if (sparse) {
        Wanted wanted = wantedByLane.get(l)[shard];
        link.columns.put(wanted.features, wanted.count, lane.point, lane.scale, link.k, out);
      } else {
        link.columns.put(shard, lane.point, lane.scale, link.k, out);
      }
      link.putTail(lane.point, lane.scale, out);
    }
  }

  private void read(int shard, long step, long next, Lane[] lanes, Packet.Reader in) {
    for (int l = 0; l < lanes.length; l++) {
      int rows = step == NO_STEP ? 0 : in.getInt();
      if (rows > 0) {
        link.rowsRead += rows;
        readGradient(shard, l, lanes[l], in);
      }
      if (next != NO_STEP) {
        readWanted(shard, wantedByLane.get(l)[shard], in);
      }
    }
  }

  private void readGradient(int shard, int l, Lane lane, Packet.Reader in) {
    lane.drawSquares += in.getDouble();
    if (sparse) {
      Wanted wanted = wantedByLane.get(l)[shard];
      link.columns.add(wanted.features, wanted.count, in, link.k, lane.gradient);
      lane.touch(wanted.features, wanted.count);
      lane.touch(link.centres.features, link.centres.features.length);
    } else {
      link.columns.add(shard, in, link.k, lane.gradient);
    }
    link.addTail(in, lane.gradient);
  }

  private void readWanted(int shard, Wanted wanted, Packet.Reader in) {
    wanted.count = in.getInt();
    if (wanted.count > wanted.features.length) {
      wanted.features = new int[wanted.count + wanted.count / 4];
    }
    in.getInts(wanted.features, 0, wanted.count);
    int[] features = link.shards.get(shard).features();
    for (int i = 0; features != null && i < wanted.count; i++) {
      wanted.features[i] = features[wanted.features[i]];
    }
  }
}
