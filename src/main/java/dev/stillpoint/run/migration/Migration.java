package dev.stillpoint.run.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.OptionText;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.Cross;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.TableRules;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.ObjectiveOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Inputs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Carries a run that began under format 1 or 2 over to today's code. It goes on from its point and
 * with its options, and need not repeat the earlier release's bits.
 */
public final class Migration {
  /** What format 2 called some parts of a state. */
  private static final Map<String, String> RENAMED =
      Map.of("trajectory", "weights", "trails", "histories");

  /** Of a batch solver's state, what says how far it has come. The rest it can find again. */
  private static final List<String> PROGRESS =
      List.of("steps", "rowsDrawn", "progress", "candidate", "kept", "result", "rowsRead");

  private static final int FORMAT_TWO_LAMBDAS = 20;

  private Migration() {}

  /**
   * Respells stored options in place: format 1's svrg is today's auto, and format 2 chose its own
   * references, and its searches took numbers as they are.
   */
  public static void respell(int format, Map<String, Object> stored) {
    if (format == 1) {
      stored.replace(Setting.METHOD.key(), OptionText.of(Method.SVRG), OptionText.of(Method.AUTO));
      if (Boolean.TRUE.equals(stored.get(Setting.STANDARDIZE.key()))) {
        stored.put(Setting.RELIABILITY_WEIGHTS.key(), true);
      }
    }
    if (format == 2) {
      stored.put(Setting.FORMAT_TWO_REFERENCES.key(), true);
    }
    if (format == 2
        && stored.containsKey(Setting.L1_RATIO.key())
        && !Boolean.TRUE.equals(stored.get(Setting.STANDARDIZE.key()))) {
      stored.put(Setting.PENALTY_SCALE.key(), OptionText.of(ObjectiveOptions.Scale.NONE));
    }
  }

  /** The given options, with what the stored run had for a default where today's differs. */
  public static <O extends Options<O>> O adapt(int format, Map<String, Object> stored, O given) {
    Map<Setting, Object> set = given.settings();
    O options = given;
    if (format == 1 && set.get(Setting.METHOD) == Method.SVRG) {
      options = options.with(Setting.METHOD, Method.AUTO);
    }
    if (format == 1 && stored.containsKey(Setting.RELIABILITY_WEIGHTS.key())) {
      options = options.with(Setting.RELIABILITY_WEIGHTS, true);
    }
    if (format == 1
        && !set.containsKey(Setting.RESCALE)
        && !Boolean.TRUE.equals(stored.get(Setting.RESCALE.key()))
        && !OptionText.of(Method.AUTO).equals(stored.get(Setting.METHOD.key()))) {
      options = options.with(Setting.RESCALE, false);
    }
    if (format < 3) {

      options =
          options.with(
              Setting.PENALTY_SCALE,
              set.getOrDefault(Setting.PENALTY_SCALE, stored.get(Setting.PENALTY_SCALE.key())));
    }
    options = options.with(Setting.FORMAT_TWO_REFERENCES, format == 2);
    if (format < 3 && !set.containsKey(Setting.NGRAMS)) {
      options = options.with(Setting.NGRAMS, 0); // Sentences were values or ids.
    }
    boolean twenty = Objects.equals(stored.get(Setting.LAMBDAS.key()), FORMAT_TWO_LAMBDAS);
    return format == 2
            && twenty
            && given.holds(Setting.LAMBDAS)
            && !set.containsKey(Setting.LAMBDAS)
            && !set.containsKey(Setting.LAMBDA)
        ? options.with(Setting.LAMBDAS, FORMAT_TWO_LAMBDAS)
        : options;
  }

  /**
   * The same for the defaults that follow from the rows: format 1's penalty was 1 / (sum of
   * weights), and format 2's was 1/n. {@link Inputs#earlierRelease} has what both did.
   */
  public static Inputs withEarlierDefaults(int format, Inputs given) {
    Inputs inputs = format < 3 ? given.ofEarlierRelease() : given;
    TrainOptions options = inputs.options();
    return format == 1 && options.network().isLinear() && !options.objective().hasPenalty()
        ? inputs.with(options.with(Setting.L2, 1 / inputs.data().training().weight()))
        : format == 2 ? inputs.with(options.withFixedPenalty()) : inputs;
  }

  /**
   * The features that formats 1 and 2 learnt where today's code learns these, as far as both read
   * the cells rightly: bins always had one for gaps, and each letter case was hashed apart.
   */
  public static FeatureMapping features(FeatureMapping today) {
    List<ColumnMapping> columns = today.columns().stream().map(ColumnMapping::withGapBin).toList();
    List<Cross> crosses = new ArrayList<>();
    for (Cross cross : today.crosses()) {
      int keys = today.columns().get(cross.second()).keys();
      int more = columns.get(cross.second()).keys();
      crosses.add(
          new Cross(
              cross.first(),
              cross.second(),
              cross.hashed(),
              cross.pairs().stream().map(pair -> pair / keys * more + pair % keys).toList()));
    }
    Map<String, CellRules> rules = new HashMap<>(today.rules().columns());
    for (ColumnMapping column : columns) {
      CellRules own = today.rules().of(column.name());
      if (column.encoding() == ColumnMapping.Encoding.HASHED) {
        rules.put(column.name(), own.withText(own.words(), true));
      }
    }
    FeatureMapping earlier =
        FeatureMapping.table(columns, crosses, today.hashBits())
            .with(new TableRules(today.rules().usual(), rules));
    return today.headerless() == null ? earlier : earlier.with(today.headerless());
  }

  /** Makes a solver's state of format 2 into today's, in place. */
  public static void upgrade(JsonNode state) {
    if (state instanceof ObjectNode object) {
      RENAMED.forEach(
          (before, now) -> {
            if (object.has(before)) {
              object.set(now, object.remove(before));
            }
          });
      if (object.has("candidate")) {
        object.retain(PROGRESS);
      }
    }
    state.forEach(Migration::upgrade);
  }
}
