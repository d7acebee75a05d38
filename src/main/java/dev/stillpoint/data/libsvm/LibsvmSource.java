package dev.stillpoint.data.libsvm;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.rows.ReadTarget;
import dev.stillpoint.data.rows.RowChunk;
import dev.stillpoint.data.rows.RowSource;
import dev.stillpoint.data.text.TextFiles;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.Collections;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.api.java.JavaRDD;

/** LIBSVM files as a source. */
public final class LibsvmSource {
  /** The settings that only a table can follow. */
  private static final List<Setting> OF_COLUMNS =
      List.of(
          Setting.LABEL,
          Setting.WEIGHT,
          Setting.FEATURES,
          Setting.EXCLUDE,
          Setting.CATEGORICAL,
          Setting.TEXT,
          Setting.CROSS,
          Setting.LOG,
          Setting.BINS,
          Setting.EDGES,
          Setting.HASH_BITS,
          Setting.KEEP);

  private LibsvmSource() {}

  public static RowSource open(
      TextFiles files, int partitions, ReadOptions options, ReadTarget target) {
    String name = files.input().name();
    FeatureMapping mapping = target.mapping();
    if (mapping != null && mapping.kind() != FeatureMapping.Kind.INDICES) {
      throw new InputException(
          name + " is LIBSVM, but the model was trained on columns. Give a table that has them.");
    }
    if (!options.extras().isEmpty()) {
      throw new InputException(
          "%s is LIBSVM, which has no column for %s. Give a table."
              .formatted(name, options.extras().get(0).setting()));
    }
    if (!Collections.disjoint(OF_COLUMNS, options.settings().keySet())
        || !target.keep().isEmpty()) {
      throw new InputException(
          "%s is LIBSVM, which has no columns to name, derive or hash. Leave out %s."
              .formatted(name, StringUtils.join(OF_COLUMNS, ", ")));
    }
    JavaRDD<RowChunk> chunks =
        files.read(files.plan(partitions), lines -> LibsvmCursor.chunks(lines, target));
    return new RowSource(
        name, chunks, files.layout(), mapping, null, List.of(), List.of(), files::locate, null);
  }
}
