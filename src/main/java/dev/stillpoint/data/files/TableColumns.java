package dev.stillpoint.data.files;

import dev.stillpoint.InputException;
import dev.stillpoint.data.input.Phrases;
import dev.stillpoint.model.features.Cells;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table of files, whatever their format: every column of any file, and then those
 * of the folders. Where neither a file nor its folders have one, it has gaps.
 */
public final class TableColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String tableName;
  private final ArrayList<String> names = new ArrayList<>();
  private final HashMap<String, Integer> exact = new HashMap<>();
  private final HashMap<String, Integer> caseless = new HashMap<>();
  private final HashMap<Integer, FolderColumn> folders = new HashMap<>();
  private final ArrayList<String> notes = new ArrayList<>();

  /** By file and column. Files with one header share an array, which lacks later columns. */
  private final int[][] fields;

  /** Takes the names that each file has; none if it is blank. */
  public TableColumns(InputFiles input, List<List<String>> headers) {
    tableName = input.name();
    fields = new int[headers.size()][];
    Map<List<String>, int[]> known = new HashMap<>();
    for (int file = 0; file < fields.length; file++) {
      List<String> header = headers.get(file);
      int before = names.size();
      fields[file] = known.computeIfAbsent(header, this::add);
      if (before > 0 && !header.isEmpty() && names.size() == before + header.size()) {
        throw new InputException(
            "%s has none of the columns of the files before it, but %s. Move it out of %s."
                .formatted(input.nameOf(file), Phrases.list(header), input.name()));
      }
    }
    int ofFiles = names.size();
    for (FolderColumn folder : input.folderColumns()) {
      int column = caseless.getOrDefault(Cells.caseless(folder.name()), -1);
      if (column < 0 || folder.use() != FolderColumn.Use.ON_REQUEST) {
        folders.put(column < 0 ? append(folder.name()) : column, folder);
      }
    }
    if (known.size() > 1) {
      noteAbsent(input, ofFiles);
    }
  }

  /** Matches names in any letter case, unless the header has the exact one too. */
  private int[] add(List<String> header) {
    int[] fieldOf = new int[names.size() + header.size()];
    Arrays.fill(fieldOf, -1);
    int[] places = header.stream().mapToInt(name -> exact.getOrDefault(name, -1)).toArray();
    Arrays.stream(places).filter(place -> place >= 0).forEach(place -> fieldOf[place] = 0);
    for (int field = 0; field < places.length; field++) {
      if (places[field] < 0) {
        int alike = caseless.getOrDefault(Cells.caseless(header.get(field)), -1);
        places[field] = alike >= 0 && fieldOf[alike] < 0 ? alike : append(header.get(field));
      }
      fieldOf[places[field]] = field;
    }
    return fieldOf;
  }

  private int append(String name) {
    exact.putIfAbsent(name, names.size());
    caseless.putIfAbsent(Cells.caseless(name), names.size());
    names.add(name);
    return names.size() - 1;
  }

  private void noteAbsent(InputFiles input, int columns) {
    List<String> absent = new ArrayList<>();
    for (int c = 0; c < columns; c++) {
      int column = c;
      IntStream.range(0, folders.containsKey(c) ? 0 : fields.length)
          .filter(file -> field(file, column) < 0)
          .filter(file -> Arrays.stream(fields[file]).anyMatch(field -> field >= 0))
          .findFirst()
          .ifPresent(
              file -> absent.add(Cells.quote(names.get(column)) + " in " + input.nameOf(file)));
    }
    if (!absent.isEmpty()) {
      notes.add(
          "A column has missing values in the files that lack it, such as "
              + Phrases.join(absent)
              + ".");
    }
  }

  public String tableName() {
    return tableName;
  }

  public List<String> names() {
    return names;
  }

  public List<String> notes() {
    return notes;
  }

  /** The place of a column among a file's own, or -1 if its cells are {@link #fromFolder}. */
  public int field(int file, int column) {
    return column < fields[file].length && !hasUse(column, FolderColumn.Use.ALWAYS)
        ? fields[file][column]
        : -1;
  }

  /** What a file's folders say of a column; null for a gap. */
  public @Nullable String fromFolder(int file, int column) {
    FolderColumn folder = folders.get(column);
    return folder == null ? null : folder.cells().get(file);
  }

  public boolean hasFolders(int column) {
    return folders.containsKey(column);
  }

  public boolean isOnRequest(int column) {
    return hasUse(column, FolderColumn.Use.ON_REQUEST);
  }

  private boolean hasUse(int column, FolderColumn.Use use) {
    FolderColumn folder = folders.get(column);
    return folder != null && folder.use() == use;
  }
}
