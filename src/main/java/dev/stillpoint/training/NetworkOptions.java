package dev.stillpoint.training;

import dev.stillpoint.InputException;
import dev.stillpoint.dataset.PackedDataset;
import dev.stillpoint.objective.Activation;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.optim.NetworkScales;
import java.util.List;
import java.util.function.Consumer;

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

  public static final Option<Boolean> RESCALE =
      Option.flag(
          "rescale",
          "Take the steps as if features and labels had size 1; the objective stays the same. Default: on where they are far from it, unless --step-size or --init is about the weights as given.");

  public static final OptionGroup ALL = OptionGroup.of("Network", HIDDEN, ACTIVATION, RESCALE);

  private NetworkOptions() {}

  static void check(Options options) {
    if (options.has(ACTIVATION) && !options.has(HIDDEN)) {
      throw new InputException("--activation needs hidden layers, such as --hidden 32.");
    }
    if (options.get(RESCALE) && !options.has(HIDDEN)) {
      throw new InputException(
          "--rescale needs hidden layers. For a linear model, svrg needs no scaling.");
    }
    if (options.get(RESCALE) && !options.get(TrainOptions.STANDARDIZE) && hasProx(options)) {
      throw new InputException(
          "--rescale does not go with --l1 or --project, which need the weights as given. With --l1, try --standardize.");
    }
    if (options.find(HIDDEN).orElse(List.of()).size() > MOST_LAYERS) {
      throw new InputException("--hidden takes at most %d layers.".formatted(MOST_LAYERS));
    }
  }

  static Architecture architecture(Options options, PackedDataset data) {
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
   * Whether to rescale: as asked, or else if the data needs it and no option would change its
   * meaning.
   */
  static boolean rescales(Options options, NetworkScales scales, Consumer<String> notes) {
    if (options.has(RESCALE) || options.get(TrainOptions.STANDARDIZE) || !scales.areUneven()) {
      return options.get(RESCALE) || options.get(TrainOptions.STANDARDIZE);
    }
    String uneven = "The features or labels are far from size 1, so ";
    String slow = uneven + "a network may learn slowly. ";
    boolean ownStart =
        options
            .find(TrainOptions.INIT)
            .filter(start -> !(start instanceof Start.Earlier))
            .isPresent();
    if (hasProx(options)) {
      notes.accept(
          slow
              + (options.has(TrainOptions.PROJECT)
                  ? "Scale the data first."
                  : "Try --standardize."));
      return false;
    } else if (ownStart || options.has(TrainOptions.STEP_SIZE)) {
      notes.accept(
          slow + "Try --rescale; --step-size and --init then refer to the rescaled weights.");
      return false;
    }
    notes.accept(uneven + "--rescale is on. The model takes the data as given.");
    return true;
  }

  private static boolean hasProx(Options options) {
    return options.has(TrainOptions.PROJECT) || options.find(TrainOptions.L1).orElse(0.0) > 0;
  }
}
