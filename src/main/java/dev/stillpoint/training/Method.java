package dev.stillpoint.training;

import dev.stillpoint.InputException;
import dev.stillpoint.optim.Sgd;
import dev.stillpoint.optim.Svrg;
import java.util.Optional;

/** The optimisers. */
public enum Method {
  SVRG,
  SGD;

  /** The most arrays of the model's size that a run holds at a time. */
  public int vectors() {
    return this == SGD ? Sgd.VECTORS : Svrg.VECTORS;
  }

  /**
   * The method that the options ask for or imply.
   *
   * @throws InputException if they ask for svrg where it does not apply
   */
  public static Method of(Options options) {
    Optional<String> needsSgd = whySgd(options);
    Method method = options.find(TrainOptions.METHOD).orElse(needsSgd.isPresent() ? SGD : SVRG);
    if (method == SVRG && needsSgd.isPresent()) {
      throw new InputException(
          "--method svrg does not go with %s. Drop one of the two.".formatted(needsSgd.get()));
    }
    return method;
  }

  private static Optional<String> whySgd(Options options) {
    if (options.has(NetworkOptions.HIDDEN)) {
      return Optional.of("--hidden, since it needs a convex objective");
    }
    if (options.find(TrainOptions.NONCONVEX).orElse(0.0) > 0) {
      return Optional.of("--nonconvex, since it needs a convex objective");
    }
    if (options.find(TrainOptions.STEPS).orElse(1L) == 0) {
      return Optional.of("--steps 0");
    }
    return TrainOptions.SGD_ONLY.options().stream()
        .filter(options::has)
        .findFirst()
        .map(option -> option + ", which is an option of sgd");
  }
}
