package dev.stillpoint.cli;

import dev.stillpoint.InputException;
import dev.stillpoint.dataset.DataLoader;
import dev.stillpoint.dataset.ScoringData;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.training.DataOptions;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Values;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The options of predict and evaluate, and the model and rows that they stand for. */
final class ScoringOptions {
  static final Option<String> MODEL =
      Option.of("model", "DIR", Values::nonEmpty, "A run's folder, or its model/. Required.");
  static final Option<Double> THRESHOLD =
      Option.of(
          "threshold",
          "T",
          Values::number,
          "Of two classes, predict the positive one where its probability is above T. Default: 0.5. For the hinge losses T is a margin, by default 0.");
  static final Option<String> LABEL =
      Option.of(
          "label", "COLUMN", Values::nonEmpty, "A table's label column. Default: as in training.");
  static final Option<String> WEIGHT =
      Option.of(
          "weight",
          "COLUMN",
          Values::nonEmpty,
          "A column of row weights for every metric. Default: as in training, if DATA has it.");
  static final Option<Boolean> NO_WEIGHT =
      Option.flag("no-weight", "Count every row once, even if the training rows had weights.");

  private ScoringOptions() {}

  static Model model(Invocation call) throws IOException {
    Path folder = Locations.path(call.options().get(MODEL));
    return Storage.read(folder, call.spark().hadoopConfiguration());
  }

  static Threshold threshold(Options options, Model model) {
    return options.find(THRESHOLD).map(model::threshold).orElse(Threshold.EVEN);
  }

  /** Reads DATA under the model's mapping, and shows what the reader has to say. */
  static ScoringData load(
      Invocation call, Model model, @Nullable Labels labels, List<String> keep) {
    Options options = call.options();
    boolean unweighted = labels == null || options.get(NO_WEIGHT);
    if (unweighted && options.has(WEIGHT)) {
      throw new InputException("--weight and --no-weight contradict each other. Give one.");
    }
    String inherited = unweighted ? null : model.provenance().get("--" + WEIGHT.name());
    ReadOptions reading =
        ReadOptions.builder()
            .format(options.find(DataOptions.FORMAT).orElse(null))
            .missing(options.get(DataOptions.MISSING))
            .label(options.find(LABEL).orElse(null))
            .weight(options.find(WEIGHT).orElse(inherited))
            .weightInherited(!options.has(WEIGHT))
            .build();
    ScoringData data =
        new DataLoader(call.spark(), reading)
            .loadForScoring(call.data(), model.mapping(), labels, keep);
    data.notes().forEach(call.console()::note);
    return data;
  }
}
