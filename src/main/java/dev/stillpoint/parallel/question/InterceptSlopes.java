package dev.stillpoint.parallel.question;

import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Chunk;
import dev.stillpoint.objective.Head;
import dev.stillpoint.objective.Heads;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.OutputLoss;
import dev.stillpoint.parallel.As;
import dev.stillpoint.parallel.Form;
import dev.stillpoint.parallel.worker.LocalData;
import dev.stillpoint.parallel.worker.Question;
import dev.stillpoint.parallel.worker.Sweep;

/** The derivatives of a linear model's mean loss in its intercepts alone. */
@SuppressWarnings("ArrayRecordComponent")
public record InterceptSlopes(@As(Form.PARAMETERS) double[] point, Loss loss)
    implements Question<InterceptSlopes.Answer> {
  /** The Hessian is row-major. */
  public record Answer(double[] gradient, double[] hessian) {}

  @Override
  public Answer zero(Architecture shape, int shards) {
    return new Answer(new double[shape.outputs()], new double[shape.outputs() * shape.outputs()]);
  }

  @Override
  public Work<Answer> begin(LocalData data) {
    Head head = Heads.of(data.shape.withLoss(loss), 1);
    OutputLoss formulas = loss.formulas(data.k);
    double[] tail = data.tail(point);
    Answer answer = zero(data.shape, 1);
    return new Work<>() {
      @Override
      public void add(Sweep sweep) {
        Chunk chunk = sweep.chunk;
        sweep.margins(point, data.k, chunk.margins);
        head.backward(chunk, tail, answer.gradient());
        formulas.addHessians(
            chunk.count, chunk.margins, chunk.labels, chunk.factors, answer.hessian());
      }

      @Override
      public Answer end() {
        return answer;
      }
    };
  }
}
