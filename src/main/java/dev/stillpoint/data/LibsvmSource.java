package dev.stillpoint.data;

import dev.stillpoint.InputException;
import dev.stillpoint.model.FeatureMapping;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** LIBSVM files as a source. */
final class LibsvmSource {
  private LibsvmSource() {}

  static Source open(TextFiles files, int partitions, ReadOptions options, Target target) {
    String name = files.input().name();
    FeatureMapping mapping = target.mapping();
    if (mapping != null && mapping.kind() != FeatureMapping.Kind.INDICES) {
      throw new InputException(
          name + " is LIBSVM, but the model was trained on columns. Give a table that has them.");
    }
    if (namesColumns(options) || !target.keep().isEmpty()) {
      throw new InputException(
          name
              + " is LIBSVM, which has no columns to name or hash. Leave out --label, --weight,"
              + " --features, --exclude, --categorical, --hash-bits and --keep.");
    }
    Storage storage = files.storage();
    JavaRDD<Chunk> chunks =
        files
            .tasks(files.plan(partitions))
            .flatMap(
                pieces ->
                    new ChunkIterator(
                        new LibsvmCursor(storage.lines(pieces), target.labelKind()), target));
    return new Source(
        name, chunks, files.layout(), mapping, null, List.of(), List.of(), files::locate);
  }

  private static boolean namesColumns(ReadOptions options) {
    return options.label() != null
        || options.weight() != null
        || !options.features().isEmpty()
        || !options.exclude().isEmpty()
        || !options.categorical().isEmpty()
        || options.hashBits() > 0;
  }
}
