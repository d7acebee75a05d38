package dev.stillpoint.rounds.question;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Chunk;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.ScalarLoss;
import dev.stillpoint.rounds.ArrayLayout;
import dev.stillpoint.rounds.As;
import dev.stillpoint.rounds.worker.LocalData;
import dev.stillpoint.rounds.worker.Question;

/**
 * Moves the tangents of a sample's rows, for a model of one margin. A row's slope is to change by
 * its curvature in the sample times the change of its margin, so the plane's gradient changes by
 * exactly the sample's Gram matrix times the move. Whatever slope a row reaches, its line touches
 * its loss from below, so the plane stays below the mean loss.
 *
 * @param point where the tangents are
 * @param spread it is done twice, with this added to the margins' change and taken off it
 */
@SuppressWarnings("ArrayRecordComponent")
public record Tilt(
    CurvatureSample sample,
    @As(ArrayLayout.PARAMETERS) double[] point,
    Loss loss,
    @As(ArrayLayout.PARAMETERS) double[] move,
    double spread)
    implements Question<Tilt.Answer> {
  /**
   * What is left of a slope's change enters the bound times its row, which may hold a timestamp.
   */
  private static final double CLOSE_ENOUGH = 1e-10;

  /** Newton's method needs three or four, unless the slope is out of reach. */
  private static final int MOST_TRIALS = 8;

  /** The changes of both planes: of their heights at the point, and of their gradients. */
  public record Answer(
      double[] heights,
      @As(ArrayLayout.PARAMETERS) double[] upper,
      @As(ArrayLayout.PARAMETERS) double[] lower) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[2], new double[shape.size()], new double[shape.size()]);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    CurvatureSample.Drawn drawn = sample.new Drawn(data);
    ScalarLoss smooth = (ScalarLoss) loss;
    ScalarLoss exact = (ScalarLoss) data.shape.loss();
    double[] intercept = data.tail(point);
    double moved = intercept.length == 0 ? 0 : data.tail(move)[0];
    double[] heights = new double[2];
    double[][] gradients = {data.zeroParameters(), data.zeroParameters()};
    double[] moves = new double[Chunk.CAPACITY];
    double[][] changes = new double[2][Chunk.CAPACITY];
    return Work.of(
        sweep -> {
          Chunk chunk = sweep.chunk;
          drawn.draw(sweep);
          drawn.margins(sweep, point, intercept, chunk.margins);
          sweep.rows().margins(drawn.rows, drawn.count, move, 1, moves);
          for (int i = 0; i < drawn.count; i++) {
            double factor = chunk.factors[drawn.places[i]];
            double y = chunk.labels[drawn.places[i]];
            double z = chunk.margins[i];
            double before = smooth.slope(z, y);
            double height = exact.isSmooth() ? exact.value(z, y) : exact.tangent(z, y, before);
            for (int side = 0; side < 2; side++) {
              double wanted =
                  drawn.curvatures[i]
                      / factor
                      * (moves[i] + moved + (side == 0 ? spread : -spread));
              double at = touch(smooth, z, y, before, wanted);
              double after = smooth.slope(at, y);
              double line =
                  exact.isSmooth()
                      ? exact.value(at, y) + after * (z - at)
                      : exact.tangent(z, y, after);
              heights[side] += factor * (line - height);
              changes[side][i] = factor * (after - before);
              if (intercept.length > 0) {
                gradients[side][data.firstSize] += changes[side][i];
              }
            }
          }
          sweep.rows().addRows(drawn.rows, drawn.count, changes[0], 1, gradients[0]);
          sweep.rows().addRows(drawn.rows, drawn.count, changes[1], 1, gradients[1]);
        },
        () -> new Answer(heights, gradients[0], gradients[1]));
  }

  /** Where the slope differs by about so much from that at z, by a damped Newton's method. */
  private static double touch(ScalarLoss loss, double z, double y, double slope, double change) {
    double at = z;
    double missing = change;
    double step = missing / loss.curvature(at, y);
    for (int trial = 0; trial < MOST_TRIALS && Double.isFinite(step); trial++) {
      // A line that touches far away would lose its height to rounding.
      double longest = 1 + Math.abs(at) + Math.abs(y);
      step = Math.max(-longest, Math.min(longest, step));
      double left = slope + change - loss.slope(at + step, y);
      if (!(Math.abs(left) < Math.abs(missing))) {
        step /= 4;
        continue;
      }
      at += step;
      missing = left;
      if (Math.abs(missing) <= CLOSE_ENOUGH * Math.abs(change) + 4 * Math.ulp(slope)) {
        break;
      }
      step = missing / loss.curvature(at, y);
    }
    return at;
  }
}
