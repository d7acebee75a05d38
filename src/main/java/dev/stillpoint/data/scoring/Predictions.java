package dev.stillpoint.data.scoring;

import static scala.jdk.javaapi.CollectionConverters.asJava;
import static scala.jdk.javaapi.CollectionConverters.asScala;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cluster.spark.Rdds;
import dev.stillpoint.cluster.spark.Shared;
import dev.stillpoint.data.dataset.ScoringBlock;
import dev.stillpoint.data.dataset.ScoringData;
import dev.stillpoint.math.linalg.Block;
import dev.stillpoint.model.Explainer;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Prediction;
import dev.stillpoint.model.Scorer;
import dev.stillpoint.model.Storage;
import dev.stillpoint.model.Threshold;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/** Writes a row of predictions for each row of data, in the same order. */
public final class Predictions {
  private Predictions() {}

  /**
   * Scores the data on the executors, and puts the result in place once it is whole.
   *
   * @param kept the names of the columns that the data keeps
   * @param reasons how many to give for each row
   */
  public static void write(
      Model model,
      Threshold threshold,
      ScoringData data,
      List<String> kept,
      int reasons,
      Destination out)
      throws IOException {
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(data.blocks().context());
    SerializableConfiguration conf = new SerializableConfiguration(spark.hadoopConfiguration());
    List<String> header = header(model, kept, reasons);
    try (var shared = Shared.of(spark.sc(), reasons > 0 ? model : model.with(null))) {
      Path draft = out.draft();
      JavaRDD<Object[]> rows =
          data.blocks()
              .mapPartitions(
                  blocks -> {
                    requireShared(draft.getParent(), conf.value());
                    return new RowScorer(shared.value(), threshold, reasons).rows(blocks);
                  });
      if (out.isCsv()) {
        writeCsv(header, rows, draft, conf);
      } else {
        ParquetOutput.write(header, data, isNumeric(model), reasons, rows, draft);
      }
      out.publish();
    }
  }

  /** The names of the columns written. */
  public static List<String> header(Model model, List<String> kept, int reasons) {
    List<String> header = new ArrayList<>(List.of("prediction"));
    if (model.architecture().loss().isProbabilistic()) {
      model.labels().classes().forEach(label -> header.add("probability_" + label));
    }
    for (int r = 1; r <= reasons; r++) {
      header.addAll(List.of("reason_" + r, "contribution_" + r));
    }
    for (int c = 0; c < kept.size(); c++) {
      String name = kept.get(c);
      while (header.stream().anyMatch(name::equalsIgnoreCase)) {
        name = "kept_" + name;
      }
      header.add(c, name);
    }
    return header;
  }

  private static boolean isNumeric(Model model) {
    return model.architecture().loss().isRegression();
  }

  /** On a disk of its own, an executor's rows would be written and never found. */
  private static void requireShared(Path folder, Configuration conf) throws IOException {
    if (!Storage.fileSystem(folder, conf).exists(folder)) {
      throw new InputException(
          "The executors cannot see %s. Give %s a path on a file system that they share."
              .formatted(folder.getParent(), Setting.OUT));
    }
  }

  /** Makes the rows of one task. */
  private record RowScorer(
      Scorer scorer, boolean numeric, @Nullable Explainer explainer, int reasons) {
    RowScorer(Model model, Threshold threshold, int reasons) {
      this(
          model.scorer(threshold),
          isNumeric(model),
          reasons > 0 ? new Explainer(model) : null,
          reasons);
    }

    /** Scala's flatMap is lazy in both levels, so one row is held at a time. */
    Iterator<Object[]> rows(Iterator<ScoringBlock> blocks) {
      return asJava(asScala(blocks).flatMap(scored -> asScala(rows(scored))));
    }

    private Iterator<Object[]> rows(ScoringBlock scored) {
      int count = scored.block().rows().count();
      return IntStream.range(0, count).mapToObj(row -> cells(scored, row)).iterator();
    }

    private Object[] cells(ScoringBlock scored, int row) {
      Block block = scored.block();
      Prediction prediction = scorer.score(block.rows(), row, block.offset(row));
      List<@Nullable Object> cells =
          new ArrayList<>(scored.kept().isEmpty() ? List.of() : scored.kept().get(row));
      cells.add(numeric ? prediction.score() : prediction.label());
      for (double probability : prediction.probabilities()) {
        cells.add(probability);
      }
      if (explainer != null) {
        double[] shares = scored.shares().isEmpty() ? new double[0] : scored.shares().get(row);
        int predicted = numeric ? 0 : prediction.classIndex();
        for (Explainer.Reason reason :
            explainer.reasons(block.rows(), row, shares, predicted, reasons)) {
          cells.addAll(List.of(reason.name(), reason.contribution()));
        }
      }
      return cells.toArray();
    }
  }

  /** Each task writes a part beside the file, and the driver joins them. */
  private static void writeCsv(
      List<String> header, JavaRDD<Object[]> rows, Path file, SerializableConfiguration conf)
      throws IOException {
    List<String> parts =
        Rdds.collect(Rdds.perPartition(rows, (p, part) -> writePart(part, file, conf.value())));
    FileSystem files = Storage.fileSystem(file, conf.value());
    try (OutputStream out = files.create(file);
        CsvOutput csv = new CsvOutput(out)) {
      csv.row(header);
      csv.flush();
      for (String part : parts) {
        try (InputStream in = files.open(file.suffix(part))) {
          in.transferTo(out);
        }
        files.delete(file.suffix(part), false);
      }
    }
  }

  /** Returns the part's suffix, which no other attempt at this task shares. */
  private static String writePart(Iterator<Object[]> rows, Path file, Configuration conf)
      throws IOException {
    String suffix = "-" + TaskContext.get().taskAttemptId();
    try (CsvOutput csv =
        new CsvOutput(Storage.fileSystem(file, conf).create(file.suffix(suffix)))) {
      while (rows.hasNext()) {
        csv.row(rows.next());
      }
    }
    return suffix;
  }
}
