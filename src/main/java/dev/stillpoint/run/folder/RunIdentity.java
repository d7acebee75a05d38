package dev.stillpoint.run.folder;

import dev.stillpoint.OptionText;
import dev.stillpoint.Options;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.run.migration.Migration;
import dev.stillpoint.run.options.Method;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Inputs;
import dev.stillpoint.run.training.LoadedProblem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What makes two runs the same run. Summaries and checkpoints hold it under these field names.
 *
 * @param options the options as resolved, by key
 * @param fingerprints a hash of each input, by what the input is
 * @param snapshots the state in which each table with a log was read; it counts only by the rows
 * @param runFormat the format under which the run began, whose defaults it keeps
 */
public record RunIdentity(
    String command,
    Map<String, Object> options,
    Map<String, String> fingerprints,
    Map<String, String> snapshots,
    int runFormat) {
  /** The format of the runs that begin today. */
  public static final int FORMAT = 3;

  /** Options that cannot change the result. A validation set counts by its fingerprint. */
  private static final Set<Setting> INCIDENTAL =
      Set.of(
          Setting.OUT,
          Setting.OVERWRITE,
          Setting.CHECKPOINT_EVERY,
          Setting.ENGINE,
          Setting.VALIDATION);

  /** A default that comes from the data can differ in its last digits on another type of CPU. */
  private static final double ROUNDING = 1e-11;

  private static final String METHOD = Setting.METHOD.key();
  private static final String AUTO = OptionText.of(Method.AUTO);

  /** Format 1 stored URLs with their passwords. */
  public RunIdentity {
    runFormat = Math.max(1, runFormat);
    snapshots = new TreeMap<>(Objects.requireNonNullElse(snapshots, Map.of()));
    options = new LinkedHashMap<>(options);
    options.replaceAll(
        (key, value) -> value instanceof String text ? Secrets.hideInUrl(text) : value);
    Migration.respell(runFormat, options);
  }

  public RunIdentity(
      String command,
      Map<String, Object> options,
      Map<String, String> fingerprints,
      int runFormat) {
    this(command, options, fingerprints, Map.of(), runFormat);
  }

  public RunIdentity at(Map<String, String> tables) {
    return new RunIdentity(command, options, fingerprints, tables, runFormat);
  }

  /** The options under which a command may turn out to be this stored run. */
  public <O extends Options<O>> O adapt(O given) {
    O same =
        given.settings().containsKey(Setting.PARTITIONS)
            ? given
            : given.with(Setting.PARTITIONS, options.get(Setting.PARTITIONS.key()));
    // A run keeps the strengths that it has learnt.
    if (options.get(Setting.STRENGTH.key()) instanceof List<?> learnt
        && !fingerprints.containsKey(LoadedProblem.GIVEN_STRENGTHS)
        && same instanceof TrainOptions train
        && train.takesStrengths()
        && train.objective().strength().isEmpty()) {
      same = same.with(Setting.STRENGTH, learnt).with(Setting.L2, "auto");
    }
    return Migration.adapt(runFormat, options, same);
  }

  /** Whether these are the rows of this run. */
  public boolean isOf(Inputs inputs) {
    return fingerprints.entrySet().containsAll(inputs.fingerprints().entrySet());
  }

  /** How another run differs from this stored one, a phrase for each point; empty if not at all. */
  List<String> differences(RunIdentity other) {
    List<String> found = new ArrayList<>();
    for (String input : union(fingerprints.keySet(), other.fingerprints.keySet())) {
      if (!Objects.equals(fingerprints.get(input), other.fingerprints.get(input))) {
        found.add("the " + input + " is not the same");
      }
    }
    // Other data brings other defaults with it, so then only the ways of reading it are listed.
    boolean otherData = !found.isEmpty();
    Set<String> keys = union(options.keySet(), other.options.keySet());
    keys.removeIf(key -> isOfReading(key) != otherData);
    // Learnt strengths follow from all else, so they are named only if nothing else differs.
    boolean ofStrengths = keys.remove(Setting.STRENGTH.key());
    found.addAll(differences(other, keys));
    if (ofStrengths && found.isEmpty()) {
      found.addAll(differences(other, Set.of(Setting.STRENGTH.key())));
    }
    return found;
  }

  /** As {@link #differences}, for a run of which only the given options are known so far. */
  List<String> conflicts(RunIdentity given) {
    Set<String> keys = new TreeSet<>(given.options.keySet());
    keys.removeIf(RunIdentity::isOfReading);
    // These are compared once resolved: the steps are the smaller of two budgets, and auto may be
    // sgd.
    if (keys.contains(Setting.EPOCHS.key())) {
      keys.remove(Setting.STEPS.key());
    }
    RunIdentity comparable =
        new RunIdentity(given.command, given.options, given.fingerprints, snapshots, runFormat);
    if (AUTO.equals(given.options.get(METHOD))) {
      keys.remove(METHOD);
    }
    return differences(comparable, keys);
  }

  private List<String> differences(RunIdentity other, Set<String> keys) {
    if (!command.equals(other.command)) {
      return List.of("it was made by %s, not %s".formatted(command, other.command));
    }
    List<String> found = new ArrayList<>();
    for (String key : keys) {
      Object before = options.getOrDefault(key, false);
      Object now = other.options.getOrDefault(key, false);
      if (Setting.named(key).filter(INCIDENTAL::contains).isEmpty() && !same(before, now)) {
        found.add(
            "%s was %s and is now %s".formatted(Setting.mention(key), spell(before), spell(now)));
      }
    }
    return found;
  }

  /** These count only by the data that comes of them. */
  private static boolean isOfReading(String key) {
    return Setting.named(key).filter(ReadOptions.DEFAULTS::holds).isPresent();
  }

  private static boolean same(Object before, Object now) {
    return (before instanceof Double a && now instanceof Double b)
        ? Math.abs(a - b) <= ROUNDING * Math.abs(a)
        : spell(before).equals(spell(now));
  }

  private static String spell(Object value) {
    return value instanceof Boolean on ? (on ? "set" : "not set") : value.toString();
  }

  private static Set<String> union(Set<String> some, Set<String> others) {
    Set<String> all = new TreeSet<>(some);
    all.addAll(others);
    return all;
  }
}
