package dev.stillpoint.ml.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stillpoint.CsvOutput;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import dev.stillpoint.optim.solver.Result;
import dev.stillpoint.run.folder.Json;
import dev.stillpoint.run.folder.RunFolder;
import dev.stillpoint.run.report.TrainSummary;
import dev.stillpoint.run.training.Measurements;
import dev.stillpoint.run.training.Trace;
import dev.stillpoint.stats.inference.Inference;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a fit went.
 *
 * @param files the texts that a run folder would hold, by name, each made when it is asked for
 */
public record FitRecord(
    Result result,
    Trace trace,
    @Nullable Inference inference,
    Map<String, Supplier<String>> files) {
  public String file(String name) {
    Supplier<String> text = files.get(name);
    if (text == null) {
      throw new IllegalArgumentException("This fit has no " + name + ".");
    }
    return text.get();
  }

  /** The objective at each measurement, from the starting point on. */
  public double[] objectives() {
    return trace.column(Measurements.OBJECTIVE);
  }

  /** A table for a program to read, so with no guard against spreadsheets. */
  public static String csv(IOConsumer<CsvOutput> table) {
    return text(
        out -> {
          try (CsvOutput csv = CsvOutput.verbatim(out)) {
            table.accept(csv);
          }
        });
  }

  public static String text(IOConsumer<OutputStream> writer) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Uncheck.accept(writer, bytes);
    return bytes.toString(UTF_8);
  }

  public void write(Path folder, Configuration conf) throws IOException {
    FileSystem store = Storage.fileSystem(folder, conf);
    for (String name : files.keySet()) {
      try (OutputStream out = store.create(new Path(folder, name))) {
        out.write(file(name).getBytes(UTF_8));
      }
    }
  }

  /** From a finished run's folder, or one that {@link #write} has filled. */
  public static FitRecord read(Path folder, Configuration conf, Model model) throws IOException {
    FileSystem store = Storage.fileSystem(folder, conf);
    Map<String, Supplier<String>> files = new HashMap<>();
    for (FileStatus file : store.listStatus(folder)) {
      String name = file.getPath().getName();
      if (name.matches("\\w+\\.(csv|json|html)") && !name.equals(RunFolder.COEFFICIENTS)) {
        try (InputStream in = store.open(file.getPath())) {
          String text = new String(in.readAllBytes(), UTF_8);
          files.put(name, () -> text);
        }
      }
    }
    Trace trace = trace(files.getOrDefault(RunFolder.TRACE, () -> Trace.STEP).get());
    String summary = files.getOrDefault(RunFolder.SUMMARY, () -> "{}").get();
    TrainSummary end = Json.read(Json.parse(summary.getBytes(UTF_8)), TrainSummary.class);
    return new FitRecord(end.result(model.parameters()), trace, end.inference(), files);
  }

  /** A trace holds only plain names and numbers, so none of its cells is quoted. */
  private static Trace trace(String csv) {
    List<List<String>> lines = csv.lines().map(line -> List.of(line.split(",", -1))).toList();
    int method = lines.get(0).size() - 1;
    Trace trace = new Trace(lines.get(0).subList(0, method));
    for (List<String> cells : lines.subList(1, lines.size())) {
      trace.add(
          cells.get(method),
          cells.subList(0, method).stream()
              .mapToDouble(cell -> cell.isEmpty() ? Double.NaN : Double.parseDouble(cell))
              .toArray());
    }
    return trace;
  }
}
