package dev.stillpoint.data.parquet;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceMap;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file that is read a page at a time. The library puts a whole row group on the heap, and
 * does so again for each task that wants some of its rows. Here a JVM holds only the pages and
 * dictionaries in use, and each of them once.
 */
final class PagedFile extends ParquetFileReader {
  /** A page of the chunk that starts at a byte, in one reading. The next may find it changed. */
  private record Place(String reading, long chunk, int page) {}

  private static final Map<Place, Object> IN_USE =
      Collections.synchronizedMap(
          new ReferenceMap<>(ReferenceStrength.HARD, ReferenceStrength.WEAK));

  private final ParquetReadOptions settings;
  private final long length;
  private final String reading;

  /** Files that are opened for the same reading share their pages. */
  PagedFile(InputFile file, ParquetReadOptions settings, String reading) throws IOException {
    super(file, settings);
    this.settings = settings;
    this.reading = reading;
    length = file.getLength();
  }

  /** The pages of a column chunk that is not encrypted. */
  final class Pages implements PageReader {
    private final ColumnDescriptor leaf;
    private final ColumnChunkMetaData chunk;
    private final DataInputStream in;
    private int headers;
    private @Nullable Dictionary dictionary;
    private @Nullable DataPage first;
    private long passed;
    private long seen;

    /**
     * Starts at the page that holds a given value.
     *
     * @param readAhead how many bytes to ask the file system for at a time
     */
    Pages(ColumnDescriptor leaf, ColumnChunkMetaData chunk, long firstValue, int readAhead)
        throws IOException {
      this.leaf = leaf;
      this.chunk = chunk;
      int buffer = (int) Math.max(1, Math.min(readAhead, chunk.getTotalSize()));
      in = new DataInputStream(new BufferedInputStream(new From(chunk.getStartingPos()), buffer));
      first = next(firstValue);
      // A writer whose dictionary has grown too large goes on without it.
      if (passed > 0
          && first instanceof DataPageV1 page
          && page.getValueEncoding() == Encoding.PLAIN) {
        dictionary = null;
      }
    }

    /** What the ids of the pages stand for. */
    @Nullable Dictionary dictionary() {
      return dictionary;
    }

    /** None, since {@link #dictionary} is decoded once for all tasks. */
    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
      return null;
    }

    /** Without those of the pages that were passed over. */
    @Override
    public long getTotalValueCount() {
      return chunk.getValueCount() - passed;
    }

    @Override
    public @Nullable DataPage readPage() {
      try {
        DataPage page = first == null ? next(-1) : first;
        first = null;
        return page;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private @Nullable DataPage next(long firstValue) throws IOException {
      while (seen < chunk.getValueCount()) {
        PageHeader header = Util.readPageHeader(in);
        headers++;
        int values =
            switch (header.getType()) {
              case DATA_PAGE -> header.getData_page_header().getNum_values();
              case DATA_PAGE_V2 -> header.getData_page_header_v2().getNum_values();
              default -> 0;
            };
        seen += values;
        if (header.getType() == PageType.DICTIONARY_PAGE) {
          var about = header.getDictionary_page_header();
          Encoding encoding = encoding(about.getEncoding());
          BytesInput entries = BytesInput.from(plain(header, stored(header), 0));
          dictionary =
              shared(
                  encoding.initDictionary(
                      leaf, new DictionaryPage(entries, about.getNum_values(), encoding)));
        } else if (values > 0 && seen > firstValue) {
          return header.getType() == PageType.DATA_PAGE ? versionOne(header) : versionTwo(header);
        } else {
          in.skipNBytes(header.getCompressed_page_size());
          passed += values;
        }
      }
      return null;
    }

    private DataPage versionOne(PageHeader header) throws IOException {
      DataPageHeader about = header.getData_page_header();
      return new DataPageV1(
          BytesInput.from(shared(plain(header, stored(header), 0))),
          about.getNum_values(),
          header.getUncompressed_page_size(),
          null,
          encoding(about.getRepetition_level_encoding()),
          encoding(about.getDefinition_level_encoding()),
          encoding(about.getEncoding()));
    }

    /** Its levels come first, and are never compressed. */
    private DataPage versionTwo(PageHeader header) throws IOException {
      DataPageHeaderV2 about = header.getData_page_header_v2();
      byte[] bytes = stored(header);
      int repetitions = about.getRepetition_levels_byte_length();
      int levels = repetitions + about.getDefinition_levels_byte_length();
      return DataPageV2.uncompressed(
          about.getNum_rows(),
          about.getNum_nulls(),
          about.getNum_values(),
          BytesInput.from(Arrays.copyOf(bytes, repetitions)),
          BytesInput.from(Arrays.copyOfRange(bytes, repetitions, levels)),
          encoding(about.getEncoding()),
          about.isIs_compressed() && bytes.length > levels
              ? BytesInput.from(shared(plain(header, bytes, levels)))
              : BytesInput.from(shared(Arrays.copyOfRange(bytes, levels, bytes.length))),
          null);
    }

    private byte[] stored(PageHeader header) throws IOException {
      byte[] bytes = new byte[(int) Math.min(length, header.getCompressed_page_size())];
      in.readFully(bytes);
      CRC32 checksum = new CRC32();
      checksum.update(bytes, 0, header.isSetCrc() ? bytes.length : 0);
      if ((int) checksum.getValue() != header.getCrc()) {
        throw new ParquetDecodingException("a page's checksum verification failed");
      }
      return bytes;
    }

    /** Columns share a decompressor, so each page is taken from it at once. */
    @SuppressWarnings("deprecation") // The other ways need an allocator.
    private byte[] plain(PageHeader header, byte[] bytes, int from) throws IOException {
      BytesInput stored = BytesInput.from(bytes, from, bytes.length - from);
      return settings
          .getCodecFactory()
          .getDecompressor(chunk.getCodec())
          .decompress(stored, header.getUncompressed_page_size() - from)
          .toByteArray();
    }

    /** The page that was just read, or the same as another task holds it. */
    @SuppressWarnings("unchecked")
    private <T> T shared(T page) {
      return (T)
          IN_USE.computeIfAbsent(
              new Place(reading, chunk.getStartingPos(), headers), absent -> page);
    }
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }

  /** The file from a position on. All columns share the one open stream. */
  private final class From extends InputStream {
    private long position;

    From(long position) {
      this.position = position;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int from, int most) throws IOException {
      int count = (int) Math.min(most, length - position);
      if (count <= 0) {
        return -1;
      }
      f.seek(position);
      f.readFully(bytes, from, count);
      position += count;
      return count;
    }

    @Override
    public long skip(long count) {
      position += count;
      return count;
    }
  }
}
