package dev.stillpoint.data.parquet;

import dev.stillpoint.data.cells.CellCoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.VersionParser.ParsedVersion;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads one primitive column of a row group, row by row. */
final class ParquetLeaf {
  private static final int KNOWN_NUMBERS = 1 << 14;

  private final ParquetType type;
  private final LongUnaryOperator rebase;
  private final CellCoder coder;
  private final int column;
  private final ColumnReader reader;

  /** The definition level of a value that is not null. */
  private final int present;

  /** The definition level of an empty array. */
  private final int empty;

  private long unread;

  /** While cells are coded, the batch's codes and the place of the next; else empty. */
  private int[] codes = {};

  private int at;
  private final Values values;
  private @Nullable Object value;

  /** For arrays of numbers: the last one unless it is the value, and those of the row so far. */
  private boolean unboxed;

  private double number;
  private double[] numbers = new double[16];
  private int count;

  /** Where a leaf's pages come from. */
  record Pages(
      FileMetaData file, ColumnDescriptor leaf, PageReader pages, @Nullable ParsedVersion writer) {}

  /** Starts at a row of the pages, and codes cells as those of a column. */
  ParquetLeaf(Pages chunk, long firstRow, CellCoder coder, int column) {
    this.coder = coder;
    this.column = column;
    ColumnDescriptor leaf = chunk.leaf();
    type = new ParquetType(leaf.getPrimitiveType());
    rebase = type.rebase(chunk.file().getKeyValueMetaData());
    MessageType schema = chunk.file().getSchema();
    present = leaf.getMaxDefinitionLevel();
    String[] above = leaf.getPath();
    while (schema.getMaxRepetitionLevel(above) > 0) {
      above = Arrays.copyOf(above, above.length - 1);
    }
    empty = schema.getMaxDefinitionLevel(above);
    unread = chunk.pages().getTotalValueCount();
    values = new Values(chunk.pages());
    reader = new ColumnReaderImpl(leaf, chunk.pages(), values, chunk.writer());
    for (long row = 0; row < firstRow; row++) {
      do {
        if (level() == present) {
          reader.skip();
        }
      } while (continues());
    }
  }

  private int level() {
    if (unread-- <= 0) {
      throw new ParquetDecodingException("a column has fewer values than the table has rows");
    }
    return reader.getCurrentDefinitionLevel();
  }

  /** Moves to the next value, and tells whether that is of the same row. */
  private boolean continues() {
    reader.consume();
    return reader.getCurrentRepetitionLevel() > 0;
  }

  /** Writes the codes of the next rows' cells to every stride-th place of a range. */
  void readCodes(int[] batch, int from, int to, int stride) {
    codes = batch;
    for (at = from; at < to; at += stride) {
      if (level() == present) {
        reader.writeCurrentValueToConverter();
      } else {
        coder.cell(at, column, null);
      }
      reader.consume();
    }
    values.learnCodes();
  }

  /** The values of the next row: none for an empty array, and null for a null one. */
  @Nullable List<@Nullable Object> readRow() {
    List<@Nullable Object> row = new ArrayList<>();
    return readRow(() -> row.add(value)) ? row : null;
  }

  /** The same as numbers, with NaN for any other value. */
  double @Nullable [] readNumbers() {
    count = 0;
    unboxed = true;
    return readRow(this::addNumber) ? Arrays.copyOf(numbers, count) : null;
  }

  private void addNumber() {
    numbers = count == numbers.length ? Arrays.copyOf(numbers, 2 * count) : numbers;
    numbers[count++] = value instanceof Number boxed ? boxed.doubleValue() : number;
  }

  /** Tells of each value of the next row, and returns whether that is not null. */
  private boolean readRow(Runnable taken) {
    if (reader.getCurrentRepetitionLevel() > 0) {
      throw new ParquetDecodingException("a column starts in the middle of a row");
    }
    int level;
    do {
      level = level();
      value = null;
      number = Double.NaN;
      if (level == present) {
        reader.writeCurrentValueToConverter();
      }
      if (level > empty || level == present) {
        taken.run();
      }
    } while (continues());
    return level >= empty;
  }

  /** Takes each value from the reader. A dictionary's first entries are coded only once. */
  private final class Values extends PrimitiveConverter {
    private final PageReader pages;
    private @Nullable Dictionary dictionary;
    private int[] codeOfEntry = {};

    /** Entries that the coder was just given, each followed by its place in the batch. */
    private int[] given = new int[16];

    private int givenCount;

    Values(PageReader pages) {
      this.pages = pages;
    }

    @Override
    public boolean hasDictionarySupport() {
      return true;
    }

    @Override
    public void setDictionary(Dictionary entries) {
      dictionary =
          pages instanceof PagedFile.Pages own ? Objects.requireNonNull(own.dictionary()) : entries;
      // Numbers are quick to code again, and their dictionaries are the long ones.
      int size = dictionary.getMaxId() + 1;
      codeOfEntry = new int[type.isText() ? size : Math.min(size, KNOWN_NUMBERS)];
      Arrays.fill(codeOfEntry, -1);
    }

    @Override
    public void addValueFromDictionary(int entry) {
      boolean known = entry < codeOfEntry.length && codes.length > 0;
      if (known && codeOfEntry[entry] >= 0) {
        codes[at] = codeOfEntry[entry];
      } else if (dictionary != null) {
        switch (type.stored()) {
          case INT32 -> addInt(dictionary.decodeToInt(entry));
          case INT64 -> addLong(dictionary.decodeToLong(entry));
          case FLOAT -> addFloat(dictionary.decodeToFloat(entry));
          case DOUBLE -> addDouble(dictionary.decodeToDouble(entry));
          default -> addBinary(dictionary.decodeToBinary(entry));
        }
        if (known) {
          given = givenCount == given.length ? Arrays.copyOf(given, 2 * givenCount) : given;
          given[givenCount++] = entry;
          given[givenCount++] = at;
        }
      }
    }

    void learnCodes() {
      coder.settle();
      for (int i = 0; i < givenCount; i += 2) {
        codeOfEntry[given[i]] = codes[given[i + 1]];
      }
      givenCount = 0;
    }

    @Override
    public void addBinary(Binary bytes) {
      if (codes.length > 0 && type.isText()) {
        coder.text(at, column, bytes.toByteBuffer());
      } else {
        add(type.of(bytes, rebase));
      }
    }

    @Override
    public void addBoolean(boolean flag) {
      add(codes.length > 0 ? Boolean.toString(flag) : (Object) (flag ? 1.0 : 0.0));
    }

    @Override
    public void addDouble(double real) {
      if (unboxed) {
        number = real;
      } else {
        add(real);
      }
    }

    @Override
    public void addFloat(float real) {
      if (unboxed) {
        number = real;
      } else {
        add(real);
      }
    }

    @Override
    public void addInt(int whole) {
      add(type.of(whole, rebase));
    }

    @Override
    public void addLong(long whole) {
      add(type.of(whole, rebase));
    }

    private void add(Object cell) {
      if (codes.length > 0) {
        coder.cell(at, column, cell);
      } else {
        value = cell;
      }
    }
  }
}
