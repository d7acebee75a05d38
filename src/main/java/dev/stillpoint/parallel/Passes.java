package dev.stillpoint.parallel;

import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Head;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.NetworkHead;
import dev.stillpoint.objective.OutputLoss;
import dev.stillpoint.optim.Data.InterceptSlopes;
import dev.stillpoint.optim.Pass;
import dev.stillpoint.sampling.BatchSource;
import dev.stillpoint.sampling.Sampler;
import java.util.Arrays;

/** Derivatives over all rows. Each request is followed by the worker's answer to it. */
final class Passes {
  private Passes() {}

  static Pass[] pass(Link link, double[][] points) {
    double[] losses = new double[points.length];
    double[] secondMoments = new double[points.length];
    double[][] gradients = new double[points.length][link.architecture.size()];
    link.pass(
        Operation.PASS,
        (long) link.k * points.length,
        (shard, out) -> {
          out.putInt(points.length);
          for (double[] point : points) {
            link.putParameters(shard, point, out);
          }
        },
        (shard, in) -> {
          for (int p = 0; p < points.length; p++) {
            losses[p] += in.getDouble();
            secondMoments[p] += in.getDouble();
            link.addParameters(shard, in, gradients[p]);
          }
        });
    Pass[] passes = new Pass[points.length];
    Arrays.setAll(passes, p -> new Pass(losses[p], gradients[p], secondMoments[p]));
    return passes;
  }

  static void servePass(LocalData data, Packet.Reader in, Packet out) {
    BatchSource source = data.source();
    Sampler sampler = data.context.sampler();
    for (int points = in.getInt(); points > 0; points--) {
      data.point.read(in, data.firstSize);
      data.gradient.zero(data.firstSize);
      double loss = 0;
      double squares = 0;
      for (Sweep sweep = data.sweep(data.k); sweep.next(); ) {
        sweep.margins(data.point.first, data.chunk.margins);
        loss += data.head.backward(data.chunk, data.point.tail, data.gradient.tail);
        squares += drawSquares(data, source);
        data.addToGradient(sweep, data.chunk.slopes);
      }
      // A draw's weight is 1 / (n b q), so this turns it into 1 / q.
      out.putDouble(loss).putDouble(squares * sampler.rows() * sampler.batchSize());
      data.gradient.write(out);
    }
  }

  private static double drawSquares(LocalData data, BatchSource source) {
    double sum = 0;
    for (int i = 0; i < data.chunk.count; i++) {
      double factor = data.chunk.factors[i];
      double square = data.gradientSquare(i, data.keptSquaredNorm(i));
      sum += factor * factor * square * source.weight(data.cursor.shardRow(i));
    }
    return sum;
  }

  static double[] hessianProduct(Link link, double[] point, double[] direction) {
    double[] product = new double[link.architecture.size()];
    link.pass(
        Operation.HESSIAN_PRODUCT,
        link.k,
        (shard, out) -> {
          link.putParameters(shard, point, out);
          link.putParameters(shard, direction, out);
        },
        (shard, in) -> link.addParameters(shard, in, product));
    return product;
  }

  static void serveHessianProduct(LocalData data, Packet.Reader in, Packet out) {
    Chunk chunk = data.chunk;
    data.point.read(in, data.firstSize);
    Parameters direction = new Parameters(data.point.tail.length).read(in, data.firstSize);
    data.gradient.zero(data.firstSize);
    double[] moves = new double[chunk.margins.length];
    for (Sweep sweep = data.sweep(data.k); sweep.next(); ) {
      sweep.margins(data.point.first, data.chunk.margins);
      sweep.margins(direction.first, moves);
      data.head.curve(chunk, data.point.tail, moves, direction.tail, data.gradient.tail);
      data.addToGradient(sweep, moves);
    }
    data.gradient.write(out);
  }

  static double[] largestSlopes(Link link, double[] point) {
    double[] largest = new double[link.architecture.hiddenUnits()];
    link.pass(
        Operation.LARGEST_SLOPES,
        link.k,
        (shard, out) -> link.putParameters(shard, point, out),
        (shard, in) -> Arrays.setAll(largest, u -> Math.max(largest[u], in.getDouble())));
    return largest;
  }

  static void serveLargestSlopes(LocalData data, Packet.Reader in, Packet out) {
    double[] largest = new double[data.architecture.hiddenUnits()];
    data.point.read(in, data.firstSize);
    for (Sweep sweep = data.sweep(data.k); sweep.next(); ) {
      sweep.margins(data.point.first, data.chunk.margins);
      ((NetworkHead) data.head).raiseToSlopes(data.chunk, data.point.tail, largest);
    }
    out.putDoubles(largest, 0, largest.length);
  }

  static InterceptSlopes interceptSlopes(Link link, double[] point, Loss loss) {
    InterceptSlopes slopes = new InterceptSlopes(new double[link.k], new double[link.k * link.k]);
    link.pass(
        Operation.INTERCEPT_SLOPES,
        link.k,
        (shard, out) -> link.putParameters(shard, point, out.putDouble(loss.width())),
        (shard, in) -> {
          Columns.addRange(in, link.k, slopes.gradient(), 0);
          Columns.addRange(in, link.k * link.k, slopes.hessian(), 0);
        });
    return slopes;
  }

  static void serveInterceptSlopes(LocalData data, Packet.Reader in, Packet out) {
    Chunk chunk = data.chunk;
    Loss loss = new Loss(data.architecture.loss().kind(), in.getDouble());
    Head head = data.architecture.withLoss(loss).newHead();
    OutputLoss formulas = loss.formulas(data.k);
    data.point.read(in, data.firstSize);
    double[] gradient = new double[data.k];
    double[] hessian = new double[data.k * data.k];
    for (Sweep sweep = data.sweep(data.k); sweep.next(); ) {
      sweep.margins(data.point.first, data.chunk.margins);
      head.backward(chunk, data.point.tail, gradient);
      formulas.addHessians(chunk.count, chunk.margins, chunk.labels, chunk.factors, hessian);
    }
    out.putDoubles(gradient, 0, gradient.length).putDoubles(hessian, 0, hessian.length);
  }
}
