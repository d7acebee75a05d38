package dev.stillpoint.cli;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.DataLoader;
import dev.stillpoint.data.dataset.ScoringData;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.features.HashedShares;
import dev.stillpoint.model.features.References;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The options that predict and evaluate share, and the model and rows that they stand for. */
public record ScoringOptions(
    String model, @Nullable Double threshold, boolean noWeight, ReadOptions data)
    implements Options<ScoringOptions> {
  static final ScoringOptions DEFAULTS = Options.defaults(ScoringOptions.class);

  Model readModel(Invocation call) throws IOException {
    return Storage.read(Locations.path(model), call.spark().hadoopConfiguration());
  }

  Threshold thresholdOf(Model fitted) {
    return threshold == null ? Threshold.EVEN : fitted.threshold(threshold);
  }

  /**
   * Reads DATA under the model's mapping, and shows what the reader has to say.
   *
   * @param shares what the rows are to carry, unless it is null
   * @param marginsAlone whether the rows are for the model {@link Model#overMargin}
   */
  ScoringData load(
      Invocation call,
      Model fitted,
      @Nullable Labels labels,
      List<String> keep,
      @Nullable HashedShares shares,
      boolean marginsAlone) {
    if (noWeight && data.weight() != null) {
      throw new InputException("--weight and --no-weight contradict each other. Give one.");
    }
    Loss.Range range = fitted.architecture().loss().range();
    ReadOptions reading =
        data.over(new ReadOptions.Needs(0, range, References.NONE, null, data.weight() == null))
            .with(Setting.OFFSET, fitted.offsets().offset())
            .with(Setting.EXPOSURE, fitted.offsets().exposure());
    if (data.weight() == null && labels != null && !noWeight) {
      reading = reading.with(Setting.WEIGHT, fitted.option(Setting.WEIGHT));
    }
    ScoringData rows =
        new DataLoader(call.spark(), reading)
            .carrying(shares)
            .reducing(marginsAlone ? fitted.parameters() : null)
            .loadForScoring(call.data(), fitted.mapping(), labels, keep);
    rows.notes().forEach(call.console()::note);
    return rows;
  }
}
