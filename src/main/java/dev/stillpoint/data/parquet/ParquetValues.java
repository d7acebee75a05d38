package dev.stillpoint.data.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.ZeroIntegerValuesReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the values of one primitive column of a row group, with their levels. It calls the
 * library's decoders directly, since its column reader takes several times as long for each value.
 * A value that is present must be read or skipped before the cursor moves on.
 */
final class ParquetValues {
  final ParquetType type;

  /** Null if no page refers to one. */
  final @Nullable Dictionary dictionary;

  private final FileMetaData file;
  private final ColumnDescriptor leaf;
  private final PageReader pages;
  private final LongUnaryOperator rebase;

  /** The definition levels of a value that is not null, and of an empty array. */
  private final int present;

  private final int empty;

  private ValuesReader repetitions = new ZeroIntegerValuesReader();
  private ValuesReader definitions = repetitions;
  private ValuesReader values = repetitions;
  private boolean byDictionary;
  private long unread;
  private int leftInPage;
  private int repetition;

  /** Below 0 past the last value. */
  private int definition;

  /** Starts at a row of the pages. */
  ParquetValues(FileMetaData file, ColumnDescriptor leaf, PageReader pages, long firstRow)
      throws IOException {
    this.file = file;
    this.leaf = leaf;
    this.pages = pages;
    type = new ParquetType(leaf.getPrimitiveType());
    rebase = type.rebase(file.getKeyValueMetaData());
    present = leaf.getMaxDefinitionLevel();
    MessageType schema = file.getSchema();
    String[] above = leaf.getPath();
    while (schema.getMaxRepetitionLevel(above) > 0) {
      above = Arrays.copyOf(above, above.length - 1);
    }
    empty = schema.getMaxDefinitionLevel(above);
    DictionaryPage stored = pages.readDictionaryPage();
    dictionary =
        pages instanceof PagedFile.Pages own
            ? own.dictionary()
            : stored == null ? null : stored.getEncoding().initDictionary(leaf, stored);
    unread = pages.getTotalValueCount();
    advance();
    for (long row = 0; row < firstRow; row++) {
      do {
        if (isPresent()) {
          values.skip();
        }
      } while (advance());
    }
  }

  /** Moves to the next value, and tells whether that is of the same row. */
  boolean advance() {
    if (unread-- <= 0) {
      repetition = 0;
      definition = -1;
      return false;
    }
    while (leftInPage == 0) {
      turnPage();
    }
    leftInPage--;
    repetition = leaf.getMaxRepetitionLevel() == 0 ? 0 : repetitions.readInteger();
    definition = present == 0 ? 0 : definitions.readInteger();
    return repetition > 0;
  }

  private void turnPage() {
    try {
      DataPage page = Objects.requireNonNull(pages.readPage(), "a column lacks a page");
      leftInPage = page.getValueCount();
      if (page instanceof DataPageV1 one) {
        ByteBufferInputStream in = one.getBytes().toInputStream();
        repetitions = levels(one.getRlEncoding(), ValuesType.REPETITION_LEVEL, in);
        definitions = levels(one.getDlEncoding(), ValuesType.DEFINITION_LEVEL, in);
        beginValues(one.getValueEncoding(), in);
      } else if (page instanceof DataPageV2 two) {
        repetitions = levels(ValuesType.REPETITION_LEVEL, two.getRepetitionLevels());
        definitions = levels(ValuesType.DEFINITION_LEVEL, two.getDefinitionLevels());
        beginValues(two.getDataEncoding(), two.getData().toInputStream());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Version 2 stores them as version 1 does, but without their length in front. */
  private ValuesReader levels(ValuesType kind, BytesInput stored) throws IOException {
    BytesInput length = BytesInput.fromInt(Math.toIntExact(stored.size()));
    return levels(Encoding.RLE, kind, BytesInput.concat(length, stored).toInputStream());
  }

  private ValuesReader levels(Encoding encoding, ValuesType kind, ByteBufferInputStream in)
      throws IOException {
    ValuesReader reader = encoding.getValuesReader(leaf, kind);
    reader.initFromPage(leftInPage, in);
    return reader;
  }

  private void beginValues(Encoding encoding, ByteBufferInputStream in) throws IOException {
    ValuesReader previous = values;
    byDictionary = encoding.usesDictionary();
    values =
        byDictionary
            ? encoding.getDictionaryBasedValuesReader(leaf, ValuesType.VALUES, entries())
            : encoding.getValuesReader(leaf, ValuesType.VALUES);
    values.initFromPage(leftInPage, in);
    // Early writers let a page's first text depend on the page before.
    if (previous instanceof RequiresPreviousReader
        && values instanceof RequiresPreviousReader next
        && CorruptDeltaByteArrays.requiresSequentialReads(file.getCreatedBy(), encoding)) {
      next.setPreviousReader(previous);
    }
  }

  private Dictionary entries() {
    return Objects.requireNonNull(dictionary, "a column lacks its dictionary");
  }

  boolean isPresent() {
    if (definition < 0) {
      throw new ParquetDecodingException("a column has fewer values than the table has rows");
    }
    return definition == present;
  }

  boolean startsRow() {
    return repetition == 0;
  }

  /** Whether this is an element, present or null, and not the mark of an array without any. */
  boolean isElement() {
    return isPresent() || definition > empty;
  }

  boolean isNullArray() {
    return definition < empty;
  }

  /** Reads the value's place in the dictionary; or gives -1, and leaves the value to be read. */
  int readEntry() {
    return byDictionary ? values.readValueDictionaryId() : -1;
  }

  /** The bytes of what {@link #readEntry} gave. */
  Binary bytes(int entry) {
    return entry < 0 ? values.readBytes() : entries().decodeToBinary(entry);
  }

  /** The cell of what {@link #readEntry} gave. */
  Object cell(int entry) {
    return switch (type.stored()) {
      case BOOLEAN -> values.readBoolean();
      case INT32 ->
          type.of(entry < 0 ? values.readInteger() : entries().decodeToInt(entry), rebase);
      case INT64 -> type.of(entry < 0 ? values.readLong() : entries().decodeToLong(entry), rebase);
      case FLOAT -> entry < 0 ? values.readFloat() : entries().decodeToFloat(entry);
      case DOUBLE -> entry < 0 ? values.readDouble() : entries().decodeToDouble(entry);
      default -> type.of(bytes(entry), rebase);
    };
  }

  /** Reads the value as a number, without a box where it can; NaN if it is none. */
  double readNumber() {
    return switch (type.stored()) {
      case BOOLEAN -> values.readBoolean() ? 1 : 0;
      case FLOAT -> values.readFloat();
      case DOUBLE -> values.readDouble();
      default -> cell(-1) instanceof Number number ? number.doubleValue() : Double.NaN;
    };
  }
}
