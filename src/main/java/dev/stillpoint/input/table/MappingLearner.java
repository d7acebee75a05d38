package dev.stillpoint.input.table;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.features.Cells;
import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.features.FeatureMapping.Column;
import dev.stillpoint.input.InputFault;
import dev.stillpoint.input.InputLimits;
import dev.stillpoint.input.Phrases;
import dev.stillpoint.input.ReadOptions;
import dev.stillpoint.input.RowSource;
import dev.stillpoint.input.table.ColumnProfile.Collect;
import dev.stillpoint.input.table.ColumnProfile.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Decides from a table's content how each column becomes features, and says what it decided. */
final class MappingLearner {
  private static final Pattern ID_NAME =
      Pattern.compile(
          "(?i:(.*[\\W_])?(id|uuid|guid)|id[\\W_].*|index|idx|#|no\\.?|row[\\W_]?(no|num|number)?"
              + "|(row|user|customer|client|account|order|passenger|patient|employee|record)id"
              + "|unnamed: \\d+|\\(column \\d+\\)|__index_level_\\d+__)|.*[a-z](Id|ID)");

  private final WeightedTable rows;
  private final InputTable table;
  private final ReadOptions options;
  private final List<String> names;
  private final Set<Integer> categorical;
  private final List<Column> encoded = new ArrayList<>();

  private final List<String> empty = new ArrayList<>();
  private final List<String> constant = new ArrayList<>();
  private final List<String> ids = new ArrayList<>();
  private final List<String> filled = new ArrayList<>();
  private final List<String> repeatedIds = new ArrayList<>();
  private final List<String> respelled = new ArrayList<>();
  private final List<String> texts = new ArrayList<>();
  private final List<String> hashed = new ArrayList<>();

  MappingLearner(WeightedTable rows, ReadOptions options, Set<Integer> categorical) {
    this.rows = rows;
    table = rows.table();
    this.options = options;
    this.categorical = categorical;
    names = table.columns();
  }

  /**
   * Profiles the candidate columns and encodes those that are of use. A fault in the rows is left
   * to the read that follows, which may find an earlier one, unless it leaves nothing to go on.
   */
  FeatureMapping learn(ColumnRoles roles, List<String> notes) {
    List<Integer> candidates = roles.features();
    TableProfile profile = profile(roles.label(), candidates);
    for (int c = 0; c < candidates.size(); c++) {
      decide(candidates.get(c), profile.column(c), profile.isCounted());
    }
    if (encoded.isEmpty()) {
      throw nothingToEncode(profile);
    }
    note(notes, "Left out as empty: %s.", empty);
    note(notes, "Left out as the same text in every row: %s.", constant);
    note(notes, "Left out as a row id: %s. To use it, list it in " + Setting.FEATURES + ".", ids);
    note(
        notes,
        "Named like an id but with repeats, so taken as a number: %s. If that is wrong, use"
            + " "
            + Setting.CATEGORICAL
            + " or "
            + Setting.EXCLUDE
            + ".",
        repeatedIds);
    note(
        notes,
        "Values that differ only in spelling or letter case count as one in %s. "
            + Setting.CATEGORICAL
            + " keeps words apart.",
        respelled);
    note(
        notes,
        "Gaps are filled with the column's mean: %s. " + Setting.MISSING + " error refuses them.",
        filled);
    note(notes, "One feature for each value of %s.", texts);
    note(notes, "Hashed into " + (1 << options.hashBits()) + " features: %s.", hashed);
    return FeatureMapping.table(encoded, options.hashBits());
  }

  private TableProfile profile(int label, List<Integer> candidates) {
    boolean hashing = options.hashBits() > 0;
    List<Plan> plans = new ArrayList<>(candidates.stream().map(this::plan).toList());
    TableProfile profile = TableProfile.of(rows, label, candidates, plans, hashing);
    boolean again = false;
    for (int c = 0; c < candidates.size(); c++) {
      if (profile.column(c).isIncomplete()) {
        plans.set(c, plans.get(c).collectingAll());
        again = true;
      }
    }
    return again ? TableProfile.of(rows, label, candidates, plans, hashing) : profile;
  }

  private Plan plan(int column) {
    boolean current = !options.formatOne();
    return new Plan(toCollect(column), current && isNamedLikeId(column), current);
  }

  private Collect toCollect(int column) {
    if (categorical.contains(column)) {
      return Collect.ALL;
    }
    return isNamedLikeId(column) ? Collect.UNTIL_REPEATED : Collect.WORDS;
  }

  private boolean isNamedLikeId(int column) {
    return ID_NAME.matcher(names.get(column)).matches();
  }

  private void decide(int column, ColumnProfile profile, boolean counted) {
    String name = names.get(column);
    boolean askedFor = !options.features().isEmpty() || categorical.contains(column);
    boolean text =
        categorical.contains(column) || (profile.isText() && !profile.isNumbersWithPlaceholder());
    if (profile.isEmpty()) {
      empty.add(Cells.quote(name));
    } else if (!askedFor && profile.isDistinct(counted) && (text || isNamedLikeId(column))) {
      ids.add(Cells.quote(name));
    } else if (!askedFor && profile.isOneWord()) {
      constant.add(Cells.quote(name));
    } else if (text) {
      encoded.add(text(name, profile, categorical.contains(column)));
    } else {
      encoded.add(Column.number(name, profile.mean()));
      if (!askedFor && isNamedLikeId(column)) {
        repeatedIds.add(Cells.quote(name));
      }
      if (profile.gapRows() > 0) {
        filled.add(Cells.quote(name) + " (" + Phrases.count(profile.gapRows(), "gap") + ")");
      }
    }
  }

  private Column text(String name, ColumnProfile profile, boolean exact) {
    // A hash has no list of values, by which a boolean could be known in another spelling.
    if (options.hashBits() > 0 && (!profile.hasOnlyBooleans() || profile.isForgotten())) {
      hashed.add(Cells.quote(name));
      return Column.hashed(name);
    }
    if (profile.isForgotten()) {
      throw new InputException(
          "%s: the text columns have more than %s values, the limit; %s has among the most."
                  .formatted(table.name(), InputLimits.CATEGORIES, Cells.quote(name))
              + " Hash them with "
              + Setting.HASH_BITS
              + " 22, or "
              + Setting.EXCLUDE
              + " the column.");
    }
    List<String> categories = profile.categories(exact);
    texts.add(Cells.quote(name) + " (" + categories.size() + ")");
    if (categories.size() < profile.spellings()) {
      respelled.add(Cells.quote(name));
    }
    return Column.categorical(name, categories);
  }

  private InputException nothingToEncode(TableProfile profile) {
    InputFault fault = profile.fault();
    if (fault != null) {
      return new InputException(table.locate(fault.position()) + ": " + fault.cause());
    }
    if (profile.rows() == 0) {
      return rows.column() == ColumnRoles.NONE
          ? RowSource.noRows(table.name())
          : RowSource.noWeightedRows(table.name());
    }
    return new InputException(
        "%s has no column left as a feature, among %s. Name some with %s."
            .formatted(table.name(), Phrases.list(names), Setting.FEATURES));
  }

  private static void note(List<String> notes, String sentence, List<String> columns) {
    if (!columns.isEmpty()) {
      notes.add(sentence.replace("%s", Phrases.join(columns)));
    }
  }
}
