package dev.stillpoint.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.CsvOutput;
import dev.stillpoint.report.StudyPage;
import dev.stillpoint.report.StudySummary;
import dev.stillpoint.report.StudyTables;
import dev.stillpoint.report.StudyWords;
import dev.stillpoint.report.Trace;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Prepared;
import dev.stillpoint.training.RunFolder;
import dev.stillpoint.training.Study;
import dev.stillpoint.training.StudyOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** {@code stillpoint study}. */
final class StudyCommand extends FolderCommand<Study> {
  private static final String REPLICAS = "replicas.csv";

  @Override
  public String name() {
    return "study";
  }

  @Override
  public String synopsis() {
    return "DATA --out DIR [options]";
  }

  @Override
  public String purpose() {
    return "Measures the expected gradient norm over replicas of sgd, beside its bound.";
  }

  @Override
  public String example() {
    return "examples/quickstart.libsvm --nonconvex 0.1 --epsilon 0.1 --out runs/study";
  }

  @Override
  public List<OptionGroup> options() {
    return StudyOptions.OF_STUDY;
  }

  @Override
  void check(Options options) {
    StudyOptions.combinations(options);
  }

  @Override
  Options ofProblem(Options given) {
    return StudyOptions.combinations(given).get(0);
  }

  @Override
  List<String> results() {
    return List.of(REPLICAS, RunFolder.REPORT);
  }

  @Override
  Study start(Prepared prepared, Options given) {
    return new Study(prepared, given);
  }

  @Override
  List<String> tableColumns(Study study) {
    List<String> columns =
        new ArrayList<>(
            List.of(
                Trace.STEP,
                StudyTables.MEAN,
                StudyTables.LOW,
                StudyTables.HIGH,
                StudyTables.OBJECTIVE));
    if (study.combinations().size() > 1) {
      columns.add(0, Trace.COMBINATION);
    }
    return columns;
  }

  @Override
  int summarize(Study study, ObjectNode summary) {
    StudySummary.add(summary, study.combinations(), study.optimizer()::diverged);
    boolean failed =
        IntStream.range(0, study.combinations().size()).allMatch(study.optimizer()::diverged);
    summary.put(ADVICE, failed ? "Lower --step-size, or leave it out for a safe one." : "");
    return failed ? ExitStatus.DIVERGED : ExitStatus.DONE;
  }

  @Override
  void write(Study study, ObjectNode summary, FileSystem files, Path folder) throws IOException {
    try (CsvOutput csv = new CsvOutput(files.create(new Path(folder, REPLICAS)))) {
      StudyTables.writeReplicas(study.combinations(), csv);
    }
    try (OutputStream page = files.create(new Path(folder, RunFolder.REPORT))) {
      StudyPage.of(summary, study.trace(), study.model()).write(page);
    }
  }

  @Override
  String describe(JsonNode summary, String dir) {
    return String.join("\n", StudyWords.lines(summary))
        + "\nThe report and the measurements are in "
        + dir;
  }
}
