package dev.stillpoint.training;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.Secrets;
import dev.stillpoint.report.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What makes two runs the same run. Summaries and checkpoints hold it under these field names.
 *
 * @param options the options as resolved, by name
 * @param fingerprints a hash of each input, by what the input is
 */
public record RunIdentity(String command, JsonNode options, JsonNode fingerprints) {
  /** Options that cannot change the result. A validation set counts by its fingerprint. */
  static final Set<String> INCIDENTAL =
      Set.of(
          TrainOptions.OUT.name(),
          TrainOptions.OVERWRITE.name(),
          TrainOptions.CHECKPOINT_EVERY.name(),
          TrainOptions.ENGINE.name(),
          DataOptions.VALIDATION.name());

  /** These count only by the data that comes of them. */
  private static final Set<String> READING =
      DataOptions.ALL.options().stream().map(Option::name).collect(Collectors.toSet());

  /** A default that comes from the data can differ in its last digits on another type of CPU. */
  private static final double ROUNDING = 1e-11;

  /** A new password makes no other run, and the first release stored URLs whole. */
  public RunIdentity {
    options = Json.editText(options.deepCopy(), Secrets::hideInUrl);
  }

  public static RunIdentity of(
      String command, Map<String, Object> options, Map<String, String> fingerprints) {
    return new RunIdentity(command, Json.tree(options), Json.tree(fingerprints));
  }

  public static RunIdentity readFrom(JsonNode json) {
    return new RunIdentity(
        json.path("command").asText(), json.path("options"), json.path("fingerprints"));
  }

  public ObjectNode addTo(ObjectNode json) {
    json.put("command", command);
    json.set("options", options);
    json.set("fingerprints", fingerprints);
    return json;
  }

  /** How another run differs from this stored one, a phrase for each point; empty if not at all. */
  List<String> differences(RunIdentity other) {
    List<String> found = new ArrayList<>();
    for (String input : names(fingerprints, other.fingerprints)) {
      if (!fingerprints.path(input).equals(other.fingerprints.path(input))) {
        found.add("the " + input + " is not the same");
      }
    }
    // Other data brings other defaults with it, so then only the ways of reading it are listed.
    boolean otherData = !found.isEmpty();
    Set<String> names = names(options, other.options);
    names.removeIf(name -> READING.contains(name) != otherData);
    found.addAll(differences(other, names));
    return found;
  }

  /** As {@link #differences}, for a run of which only the given options are known so far. */
  List<String> conflicts(RunIdentity given) {
    Set<String> names = names(given.options);
    names.removeAll(READING);
    if (names.contains(TrainOptions.EPOCHS.name())) {
      // The steps as resolved are the smaller of two budgets, so they can only be compared later.
      names.remove(TrainOptions.STEPS.name());
    }
    return differences(given, names);
  }

  private List<String> differences(RunIdentity other, Set<String> names) {
    if (!command.equals(other.command)) {
      return List.of("it was made by %s, not %s".formatted(command, other.command));
    }
    List<String> found = new ArrayList<>();
    for (String name : names) {
      JsonNode before = options.path(name);
      JsonNode now = other.options.path(name);
      if (!INCIDENTAL.contains(name) && !same(before, now)) {
        found.add("--%s was %s and is now %s".formatted(name, spell(before), spell(now)));
      }
    }
    return found;
  }

  private static boolean same(JsonNode a, JsonNode b) {
    if (a.isFloatingPointNumber() && b.isFloatingPointNumber()) {
      return Math.abs(a.doubleValue() - b.doubleValue()) <= ROUNDING * Math.abs(a.doubleValue());
    }
    return spell(a).equals(spell(b));
  }

  /** A flag that is off equals one that is absent, such as one that a later release added. */
  private static String spell(JsonNode value) {
    if (value.isBoolean()) {
      return value.booleanValue() ? "set" : "not set";
    }
    return value.isMissingNode() ? "not set" : value.asText();
  }

  private static Set<String> names(JsonNode... objects) {
    Set<String> names = new TreeSet<>();
    for (JsonNode object : objects) {
      object.fieldNames().forEachRemaining(names::add);
    }
    return names;
  }
}
