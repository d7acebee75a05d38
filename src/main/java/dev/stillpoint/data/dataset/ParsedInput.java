package dev.stillpoint.data.dataset;

import dev.stillpoint.InputException;
import dev.stillpoint.cluster.spark.Cache;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.input.InputFault;
import dev.stillpoint.data.input.RowHash;
import dev.stillpoint.data.input.RowPosition;
import dev.stillpoint.data.rows.ChunkInfo;
import dev.stillpoint.data.rows.ClassCounts;
import dev.stillpoint.data.rows.Irregularities;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.RowChunk;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/** A source that has been parsed, found free of faults and cached. */
final class ParsedInput implements AutoCloseable {
  private static final int SMALLEST_WAVE = 16;

  /** What a chunk held when it was first read. */
  private record FirstRead(long firstRow, int rows, long hash) implements Serializable {
    boolean matches(ChunkInfo again) {
      return again.fault() == null && again.rows() == rows && again.hash() == hash;
    }
  }

  private final RowSource source;
  private final ReadTarget target;
  private final Cache<RowChunk> chunks;
  private final ClassCounts classes;
  private final List<List<ChunkInfo>> byPartition = new ArrayList<>();
  private final Map<RowPosition, Long> firstRows = new HashMap<>();
  private final List<ChunkInfo> inOrder;
  private final Irregularities irregularities = new Irregularities();
  private long rows;
  private long hash;
  private boolean handedOver;
  private @Nullable Shared<List<List<FirstRead>>> firstReads;

  private ParsedInput(RowSource source, ReadTarget target, int slots) {
    this.source = source;
    this.target = target;
    chunks =
        Cache.of(source.chunks())
            .keep(keepsCopy() ? StorageLevel.DISK_ONLY_2() : StorageLevel.MEMORY_AND_DISK());
    try {
      read(slots);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    inOrder = infos().stream().sorted(Comparator.comparing(ChunkInfo::start)).toList();
    inOrder.forEach(info -> irregularities.merge(info.irregularities()));
    classes = new ClassCounts(target, inOrder);
  }

  /** Reads the source on so many slots, and throws its first fault. */
  static ParsedInput of(RowSource source, ReadTarget target, int slots) {
    ParsedInput parsed = new ParsedInput(source, target, slots);
    RowSource.TableCells cells = source.cells();
    try {
      if (cells != null && parsed.irregularities.hasOtherNotation()) {
        parsed.chunks.close();
        RowSource surveyed = cells.afterSurvey();
        if (surveyed != null) {
          return of(surveyed, target, slots);
        }
      }
      parsed.number();
      parsed.refuseShifted(
          target.mapping() != null ? target.mapping() : target.earlier().earlier());
    } catch (RuntimeException e) {
      parsed.close();
      throw e;
    }
    // The values behind hashed features are looked up once it is known which are the strongest.
    if (cells != null && (target.mapping() != null || parsed.mapping().hashBits() == 0)) {
      cells.release();
    }
    return parsed;
  }

  /** A shuffle that is computed again may give other rows, so two executors keep them on disk. */
  private boolean keepsCopy() {
    return source.layout() == RowSource.Layout.SHUFFLED && !source.chunks().context().isLocal();
  }

  /** Gives this input to the first data set that asks, which must release it; null to any other. */
  @Nullable ParsedInput handOver() {
    boolean first = !handedOver;
    handedOver = true;
    return first ? this : null;
  }

  /** Works in growing waves, so that an early fault in a huge input is reported early. */
  private void read(int slots) {
    JavaRDD<ChunkInfo> infos = chunks.rdd().map(RowChunk::info);
    int count = infos.getNumPartitions();
    int wave = Math.max(SMALLEST_WAVE, 4 * slots);
    // A shuffle is read in one job, since Spark keeps its partitions consistent only within one.
    boolean ordered =
        source.layout() == RowSource.Layout.FINAL || source.layout() == RowSource.Layout.ORDERED;
    while (byPartition.size() < count && infos().stream().allMatch(i -> i.fault() == null)) {
      int end = ordered ? Math.min(count, wave + 4 * byPartition.size()) : count;
      int[] partitions = IntStream.range(byPartition.size(), end).toArray();
      byPartition.addAll(Rdds.collect(infos, partitions));
    }
  }

  private void number() {
    for (ChunkInfo info : inOrder) {
      info.spellings().forEach(spelling -> classes.add(spelling, source));
      report(info.fault());
      firstRows.put(info.start(), rows);
      hash += info.hash() * RowHash.power(rows);
      rows += info.rows();
    }
    if (rows == 0) {
      throw source.labelColumn() == null
          ? RowSource.noRows(source.name())
          : RowSource.noWeightedRows(source.name());
    }
    report(irregularities.mismatches().fault());
  }

  /** Refuses LIBSVM indices that span just a model's features, but from the other first index. */
  private void refuseShifted(FeatureMapping model) {
    if (source.cells() != null || model.kind() != FeatureMapping.Kind.INDICES) {
      return;
    }
    int first = firstIndex();
    if (first != model.firstIndex() && largestIndex() == first + model.size() - 1) {
      throw new InputException(
          "%s has indices from %s to %s, but the model's go from %s to %s, so every feature would be misread. %s"
              .formatted(
                  source.name(),
                  first,
                  largestIndex(),
                  model.firstIndex(),
                  model.firstIndex() + model.size() - 1,
                  first == 0
                      ? "Add 1 to every index."
                      : "Take 1 from every index. If it does count from 0, write 0:0 in one of its rows."));
    }
  }

  private int firstIndex() {
    return inOrder.stream().anyMatch(ChunkInfo::hasIndexZero) ? 0 : 1;
  }

  private int largestIndex() {
    return inOrder.stream().mapToInt(ChunkInfo::largestIndex).max().orElseThrow();
  }

  private void report(@Nullable InputFault fault) {
    if (fault != null) {
      throw fault.toException(source.locator());
    }
  }

  private List<ChunkInfo> infos() {
    return byPartition.stream().flatMap(List::stream).toList();
  }

  RowSource source() {
    return source;
  }

  ReadTarget target() {
    return target;
  }

  ClassCounts classes() {
    return classes;
  }

  long rows() {
    return rows;
  }

  long hash() {
    return hash;
  }

  long[] rowsByPartition() {
    return byPartition.stream()
        .mapToLong(infos -> infos.stream().mapToLong(ChunkInfo::rows).sum())
        .toArray();
  }

  /** The packed size. */
  long bytes() {
    return infos().stream().mapToLong(ChunkInfo::bytes).sum();
  }

  Irregularities irregularities() {
    return irregularities;
  }

  /** The source's notes, and warnings of what did not fit the mapping that it was read under. */
  List<String> notesUnderMapping() {
    List<String> notes = new ArrayList<>(source.notes());
    irregularities.warnings().forEach(warning -> notes.add(source.name() + ": " + warning));
    return notes;
  }

  FeatureMapping mapping() {
    if (source.mapping() != null) {
      return source.mapping();
    }
    if (largestIndex() < 0) {
      throw new InputException(
          source.name() + " has no features. A LIBSVM row is a label, then index:value pairs.");
    }
    return FeatureMapping.indexed(firstIndex(), largestIndex() - firstIndex() + 1);
  }

  /** The chunks with their rows' numbers. If one is computed again, it must be as it is now. */
  JavaRDD<NumberedChunk> numbered() {
    return numbered(chunks.rdd());
  }

  /** The same for the last job that reads them. */
  JavaRDD<NumberedChunk> lastRead() {
    return numbered(chunks.lastRead());
  }

  /** Numbers other chunks of the same rows, which may be cut elsewhere within a run. */
  JavaRDD<NumberedChunk> numberedAlike(JavaRDD<RowChunk> others) {
    Shared<List<List<FirstRead>>> expected = firstReads();
    String name = source.name();
    return others.mapPartitionsWithIndex(
        (p, part) -> {
          Iterator<Long> numbers =
              expected.value().get(p).stream()
                  .flatMap(one -> LongStream.range(one.firstRow, one.firstRow + one.rows).boxed())
                  .iterator();
          return Streams.of(part).map(chunk -> next(name, chunk, numbers)).iterator();
        },
        false);
  }

  private static NumberedChunk next(String name, RowChunk chunk, Iterator<Long> numbers) {
    long last = -1;
    for (int row = 0; row < chunk.info().rows(); row++) {
      requireUnchanged(name, numbers.hasNext());
      last = numbers.next();
    }
    requireUnchanged(name, chunk.info().fault() == null);
    return new NumberedChunk(last + 1 - chunk.info().rows(), chunk);
  }

  private Shared<List<List<FirstRead>>> firstReads() {
    if (firstReads == null) {
      firstReads =
          Shared.of(
              chunks.rdd().context(),
              byPartition.stream()
                  .map(infos -> infos.stream().map(this::firstRead).toList())
                  .toList());
    }
    return firstReads;
  }

  private JavaRDD<NumberedChunk> numbered(JavaRDD<RowChunk> read) {
    Shared<List<List<FirstRead>>> expected = firstReads();
    String name = source.name();
    return Rdds.determinate(
        read.mapPartitionsWithIndex(
            (p, part) -> unchanged(name, part, expected.value().get(p)), false));
  }

  private FirstRead firstRead(ChunkInfo info) {
    return new FirstRead(
        Objects.requireNonNull(firstRows.get(info.start())), info.rows(), info.hash());
  }

  private static Iterator<NumberedChunk> unchanged(
      String name, Iterator<RowChunk> chunks, List<FirstRead> expected) {
    requireUnchanged(name, chunks.hasNext() != expected.isEmpty());
    IntFunction<NumberedChunk> next =
        i -> {
          RowChunk chunk = chunks.next();
          requireUnchanged(name, expected.get(i).matches(chunk.info()));
          requireUnchanged(name, chunks.hasNext() == (i + 1 < expected.size()));
          return new NumberedChunk(expected.get(i).firstRow, chunk);
        };
    return IntStream.range(0, expected.size()).mapToObj(next).iterator();
  }

  private static void requireUnchanged(String name, boolean unchanged) {
    if (!unchanged) {
      throw new InputException(
          name
              + " changed during the run: part of it had to be read again and gave other rows."
              + " Leave files as they are until the run ends, and checkpoint or save a DataFrame"
              + " that is not deterministic.");
    }
  }

  @Override
  public void close() {
    if (!handedOver) {
      release();
    } else if (!keepsCopy()) {
      chunks.close();
    }
  }

  void release() {
    chunks.close();
    if (source.cells() != null) {
      source.cells().release();
    }
  }
}
