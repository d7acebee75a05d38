package dev.stillpoint.parallel.question;

import dev.stillpoint.linalg.Vectors;
import dev.stillpoint.parallel.Bulk;
import dev.stillpoint.parallel.Codec;
import dev.stillpoint.parallel.Columns;
import dev.stillpoint.parallel.Context;
import dev.stillpoint.parallel.Packet;
import dev.stillpoint.parallel.SumTerm;
import dev.stillpoint.parallel.driver.Data;
import dev.stillpoint.parallel.driver.Inquiry;
import dev.stillpoint.parallel.driver.Request;
import dev.stillpoint.sampling.Compression;
import dev.stillpoint.sampling.ImportanceDraws;
import dev.stillpoint.sampling.Sampler;
import dev.stillpoint.sampling.Sampling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the gradients of batches, one for each {@link Lane}; {@link LocalBatches} answers.
 *
 * <p>A dense step sends every weight. A sparse one sends only those that the batch uses: a worker
 * knows its next batch, so each reply names the features for the step after it. One extra round
 * trip, with no step in it, starts that chain.
 */
public final class BatchGradients {
  private final Data data;
  private final Columns columns;
  private final @Nullable Epoch epoch;
  private final int k;
  private final int biases;
  private final boolean sparse;

  /** Whether the gradients come back as sums of the round, and not in the shards' packets. */
  private final boolean summed;

  private final Compression compression;
  private final List<Wanted[]> wantedByLane = new ArrayList<>();
  private final List<double[]> denseSums = new ArrayList<>();
  private Lane[] announcedLanes = new Lane[0];
  private long announcedStep = LocalBatches.NO_STEP;

  /** The features of one lane's next batch in one shard. */
  private static final class Wanted {
    int[] features = new int[0];
    int count;
  }

  private BatchGradients(
      Data data, long batchSize, Compression compression, @Nullable Epoch epoch) {
    this.data = data;
    this.epoch = epoch;
    this.compression = compression;
    columns = data.columns();
    k = data.shape().margins();
    biases = data.shape().weights();
    sparse = compression.isNone() && isSparse(data, batchSize);
    summed = compression.isNone() && !sparse;
  }

  /** Whether a step's messages hold only the features of its batch. */
  public static boolean isSparse(Data data, long batchSize) {
    return data.shards().stream().allMatch(shard -> shard.rows() == 0 || shard.sparse())
        && (double) batchSize / data.rows() * data.entries() < data.columns().widths();
  }

  /** Estimates of the gradient at a lane's point less that at the anchor. */
  public static BatchGradients sinceAnchor(Data data, Epoch epoch) {
    return new BatchGradients(data, epoch.batchSize(), Compression.NONE, epoch);
  }

  /**
   * Gradients of a sampler's batches. The sampler also becomes that of {@link Pass#secondMoment}.
   *
   * @param lengths the view in which importance sampling measures the rows
   */
  public static Inquiry<BatchGradients> of(Data data, Sampler sampler, Data lengths) {
    BatchGradients batches =
        new BatchGradients(data, sampler.batchSize(), sampler.compression(), null);
    if (sampler.scheme() != Sampling.IMPORTANCE) {
      data.drawWith(shard -> Context.Draws.uniform(sampler));
      return Inquiry.of(batches);
    }
    boolean byLength = Double.isFinite(data.shape().loss().slopeBound());
    return lengths
        .recall(new RowNorms.Ask())
        .then(
            norms -> {
              double score =
                  ImportanceDraws.ticketScore(
                      byLength ? norms.max() : norms.maxSquare(), data.rows());
              return lengths
                  .ask(new Tickets(score))
                  .map(
                      tickets -> {
                        long[] before = new long[data.shards().size() + 1];
                        for (int shard = 1; shard < before.length; shard++) {
                          before[shard] = before[shard - 1] + tickets.of(shard - 1);
                        }
                        data.drawWith(
                            shard ->
                                new Context.Draws(
                                    sampler,
                                    lengths.columns().metric(),
                                    score,
                                    before[shard],
                                    before[before.length - 1]));
                        return batches;
                      });
            });
  }

  /**
   * Adds to each lane its batch's gradient for this step, given the step that will be asked for
   * next.
   */
  public Inquiry<Lane[]> take(long step, long next, Lane... lanes) {
    if (sparse && (step != announcedStep || !Arrays.equals(lanes, announcedLanes))) {
      while (wantedByLane.size() < lanes.length) {
        wantedByLane.add(data.shards().stream().map(shard -> new Wanted()).toArray(Wanted[]::new));
      }
      announcedLanes = lanes.clone();
      announcedStep = step;
      return data.send(new Step(LocalBatches.NO_STEP, step, lanes), () -> take(step, next, lanes));
    }
    for (int l = 0; l < lanes.length; l++) {
      lanes[l].begin(!sparse);
      ObjIntConsumer<int[]> reading = lanes[l].beforeReading;
      if (sparse && reading != null) {
        reading.accept(columns.centred(), columns.centred().length);
        for (Wanted wanted : wantedByLane.get(l)) {
          reading.accept(wanted.features, wanted.count);
        }
      }
    }
    while (summed && denseSums.size() < lanes.length) {
      denseSums.add(new double[lanes[0].gradient.length]);
    }
    announcedStep = sparse && (epoch == null || next < epoch.steps()) ? next : LocalBatches.NO_STEP;
    return data.send(new Step(step, announcedStep, lanes), () -> Inquiry.of(addSums(lanes)));
  }

  private Lane[] addSums(Lane[] lanes) {
    for (int l = 0; summed && l < lanes.length; l++) {
      Vectors.axpy(1, denseSums.get(l), lanes[l].gradient);
    }
    return lanes;
  }

  private final class Step implements Request {
    private final long step;
    private final long next;
    private final Lane[] lanes;

    Step(long step, long next, Lane[] lanes) {
      this.step = step;
      this.next = next;
      this.lanes = lanes;
    }

    @Override
    public Class<?> type() {
      return LocalBatches.class;
    }

    @Override
    public void expect(Bulk bulk) {
      for (int l = 0; summed && l < lanes.length; l++) {
        columns.expect(denseSums.get(l), k, SumTerm.Merge.ADD, bulk);
      }
    }

    @Override
    public boolean isShared() {
      return !sparse;
    }

    @Override
    public boolean needsAnchor() {
      return epoch != null;
    }

    @Override
    public void write(int shard, Bulk bulk, Packet out) {
      out.putInt(epoch == null ? 0 : 1);
      if (epoch != null) {
        Codec.send(epoch, columns, bulk, out);
      }
      out.putInt(sparse ? 1 : 0).putLong(step).putLong(next).putInt(lanes.length);
      for (int l = 0; l < lanes.length; l++) {
        Lane lane = lanes[l];
        out.putInt(lane.stream);
        if (step == LocalBatches.NO_STEP) {
          continue;
        }
        if (sparse) {
          Wanted wanted = wantedByLane.get(l)[shard];
          columns.put(wanted.features, wanted.count, lane.point, lane.scale, k, out);
          columns.putTail(lane.point, lane.scale, k, biases, out);
        } else {
          columns.share(lane.point, lane.scale, k, biases, bulk, out);
        }
      }
    }

    @Override
    public void read(int shard, Packet.Reader in) {
      for (int l = 0; l < lanes.length; l++) {
        int rows = step == LocalBatches.NO_STEP ? 0 : in.getInt();
        if (rows > 0) {
          data.countRows(rows);
          readGradient(shard, l, lanes[l], in);
        }
        if (next != LocalBatches.NO_STEP) {
          readWanted(wantedByLane.get(l)[shard], in);
        }
      }
    }
  }

  private void readGradient(int shard, int l, Lane lane, Packet.Reader in) {
    lane.drawSquares += in.getDouble();
    if (sparse) {
      Wanted wanted = wantedByLane.get(l)[shard];
      columns.add(wanted.features, wanted.count, in, k, lane.gradient);
      lane.touch(wanted.features, wanted.count);
      lane.touch(columns.centred(), columns.centred().length);
      columns.addTail(in, k, biases, lane.gradient);
    } else if (!summed) {
      long key = in.getLong();
      Compression.Message message = compression.blank(lane.gradient.length);
      in.getInts(message.codes(), 0, message.codes().length);
      in.getDoubles(message.values(), 0, message.values().length);
      compression.add(message, key, lane.gradient);
    }
  }

  private void readWanted(Wanted wanted, Packet.Reader in) {
    wanted.count = in.getInt();
    if (wanted.count > wanted.features.length) {
      wanted.features = new int[wanted.count + wanted.count / 4];
    }
    in.getInts(wanted.features, 0, wanted.count);
  }
}
