package dev.stillpoint.optim;

import dev.stillpoint.objective.Loss;
import dev.stillpoint.sampling.Sampler;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Short ways to run the optimisers in tests. */
public final class Runs {
  /** Squared loss with a = (1, 1, 2, 2): f is 7/4 at 0, and least at 4/5, where it is 19/20. */
  public static final Table Q =
      new Table(new double[][] {{1}, {1}, {2}, {2}}, new double[] {1, 3, 0, 2});

  static final Observer UNOBSERVED = (replica, measurement, x) -> {};

  private Runs() {}

  public static Stream<Loss> losses() {
    return Stream.of("logistic", "softmax", "squared", "hinge", "squared-hinge", "huber:0.7")
        .map(Loss::parse);
  }

  static SgdSettings settings(Sampler sampler, StepSizes sizes, long steps, Iterate iterate) {
    return new SgdSettings(sampler, sizes, steps, iterate, Stopping.NEVER, step -> false, 1);
  }

  static Result finish(Optimizer optimizer) {
    boolean going = true;
    while (going) {
      going = optimizer.advance();
    }
    return optimizer.result();
  }

  static Result sgd(Problem problem, SgdSettings settings, double... start) {
    return finish(new Sgd(problem, settings, List.of(start), UNOBSERVED));
  }

  /** From zero, with the default gap. */
  static Svrg svrg(Problem problem, Observer observer) {
    Stopping stopping = new Stopping(0, SvrgSettings.defaultGap(problem.architecture().loss()), 0);
    double[] zero = new double[problem.architecture().size()];
    return new Svrg(problem, new SvrgSettings(0, 0, 0, 0, stopping), zero, observer);
  }

  /** Runs to the end, but moves the state to a new optimiser after every piece of work. */
  static Result finishThroughRestarts(Supplier<Optimizer> fresh) throws IOException {
    Optimizer optimizer = fresh.get();
    while (optimizer.advance()) {
      ByteArrayOutputStream saved = new ByteArrayOutputStream();
      optimizer.save(new DataOutputStream(saved));
      optimizer = fresh.get();
      optimizer.restore(new DataInputStream(new ByteArrayInputStream(saved.toByteArray())));
    }
    return optimizer.result();
  }
}
