package dev.stillpoint.input.parquet;

import dev.stillpoint.features.Cells;
import dev.stillpoint.input.files.InputFiles;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.jspecify.annotations.Nullable;

/** The columns that folders such as {@code region=north} stand for. */
final class FolderColumns {
  /**
   * One such column.
   *
   * @param sql as {@link InputTable#typeOf}
   * @param cells by file
   */
  record Column(String name, String sql, List<@Nullable Object> cells) {}

  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";

  private FolderColumns() {}

  /** Those between the input's folder and its files. */
  static List<Column> of(InputFiles input) {
    Map<String, @Nullable String[]> texts = new LinkedHashMap<>();
    List<String> paths = input.paths();
    for (int file = 0; input.folder() != null && file < paths.size(); file++) {
      String[] names = paths.get(file).substring(input.folder().length()).split("/", -1);
      for (String folder : Arrays.copyOf(names, names.length - 1)) {
        int sign = folder.indexOf('=');
        if (sign > 0) {
          String name = ExternalCatalogUtils.unescapePathName(folder.substring(0, sign));
          String text = ExternalCatalogUtils.unescapePathName(folder.substring(sign + 1));
          texts.computeIfAbsent(name, n -> new String[paths.size()])[file] =
              text.equals(NULL) ? null : text;
        }
      }
    }
    return texts.entrySet().stream().map(each -> typed(each.getKey(), each.getValue())).toList();
  }

  /** The first type that fits all values, as in Spark: month=01 is the number 1. */
  private static Column typed(String name, @Nullable String[] texts) {
    Map<String, Function<String, Object>> types = new LinkedHashMap<>();
    types.put("INT", text -> (long) Integer.parseInt(text));
    types.put("BIGINT", Long::valueOf);
    types.put("DOUBLE", text -> Double.valueOf(Double.isNaN(Cells.number(text)) ? "" : text));
    types.put("DATE", LocalDate::parse);
    for (var type : types.entrySet()) {
      List<@Nullable Object> cells = parse(texts, type.getValue());
      if (cells != null) {
        return new Column(name, type.getKey(), cells);
      }
    }
    return new Column(name, "string", new ArrayList<>(Arrays.asList(texts)));
  }

  private static @Nullable List<@Nullable Object> parse(
      @Nullable String[] texts, Function<String, Object> parser) {
    List<@Nullable Object> cells = new ArrayList<>();
    try {
      for (String text : texts) {
        cells.add(text == null ? null : parser.apply(text));
      }
      return cells;
    } catch (NumberFormatException | DateTimeParseException e) {
      return null;
    }
  }
}
