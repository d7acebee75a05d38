package dev.stillpoint.training;

import dev.stillpoint.InputException;
import dev.stillpoint.data.Dataset;
import dev.stillpoint.objective.Activation;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.optim.NetworkScales;
import dev.stillpoint.optim.Scaling;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The options that put hidden layers into a model, and what follows from them. */
public final class NetworkOptions {
  private static final int MOST_UNITS = 16_384;
  private static final int MOST_LAYERS = 32;

  public static final Option<List<Integer>> HIDDEN =
      Option.of(
          "hidden",
          "N,N",
          Values.listOf(Values.count(1, MOST_UNITS)),
          "The widths of the hidden layers, such as 32 or 32,16. Default: none, a linear model.");
  public static final Option<Activation> ACTIVATION =
      Option.of(
          "activation",
          "NAME",
          Values.choice(Activation.class),
          "tanh (the default), softplus, relu or identity.");

  public static final OptionGroup ALL = OptionGroup.of("Network", HIDDEN, ACTIVATION);

  private NetworkOptions() {}

  static void check(Options options) {
    if (options.has(ACTIVATION) && !options.has(HIDDEN)) {
      throw new InputException("--activation needs hidden layers, such as --hidden 32.");
    }
    if (options.find(HIDDEN).orElse(List.of()).size() > MOST_LAYERS) {
      throw new InputException("--hidden takes at most %d layers.".formatted(MOST_LAYERS));
    }
  }

  static Architecture architecture(Options options, Dataset data) {
    return new Architecture(
        options.get(TrainOptions.LOSS),
        data.features(),
        data.labels().outputs(),
        options.find(HIDDEN).orElse(List.of()),
        options
            .find(ACTIVATION)
            .orElse(options.has(HIDDEN) ? Activation.TANH : Activation.IDENTITY),
        !options.get(TrainOptions.NO_INTERCEPT));
  }

  /**
   * Standardises where that was asked for, and else where the data needs it and no option's meaning
   * would change.
   */
  static Optional<Scaling> scaling(Options options, NetworkScales scales, Consumer<String> notes) {
    if (options.has(TrainOptions.STANDARDIZE)) {
      return Optional.of(scales.scaling()).filter(any -> options.get(TrainOptions.STANDARDIZE));
    }
    if (!scales.areUneven()) {
      return Optional.empty();
    }
    String uneven = "The features or labels are far from size 1";
    Optional<Option<?>> obstacle = aboutWeightsAsGiven(options);
    if (obstacle.isEmpty()) {
      notes.accept(uneven + ", so --standardize is on. The model takes the data as given.");
      return Optional.of(scales.scaling());
    }
    notes.accept(
        "%s, so a network may learn slowly. They stay as they are, since %s refers to them; %s."
            .formatted(
                uneven,
                obstacle.get(),
                options.has(TrainOptions.PROJECT)
                    ? "scale the data first"
                    : "--standardize scales them"));
    return Optional.empty();
  }

  private static Optional<Option<?>> aboutWeightsAsGiven(Options options) {
    if (options.has(TrainOptions.INIT)
        && !(options.get(TrainOptions.INIT) instanceof Start.Earlier)) {
      return Optional.of(TrainOptions.INIT);
    }
    return Stream.<Option<?>>concat(
            Stream.of(TrainOptions.L2, TrainOptions.L1, TrainOptions.NONCONVEX)
                .filter(penalty -> options.find(penalty).orElse(0.0) > 0),
            Stream.of(TrainOptions.PROJECT, TrainOptions.STEP_SIZE).filter(options::has))
        .findFirst();
  }
}
