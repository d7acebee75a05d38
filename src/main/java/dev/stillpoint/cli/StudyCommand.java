package dev.stillpoint.cli;

import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.Run;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.report.StudySummary;
import dev.stillpoint.run.report.StudyText;
import dev.stillpoint.run.training.Study;
import dev.stillpoint.run.training.StudyTables;
import dev.stillpoint.run.training.Trace;
import java.util.ArrayList;
import java.util.List;

/** {@code stillpoint study}. */
final class StudyCommand extends FolderCommand<StudyOptions, Study, StudySummary> {

  StudyCommand() {
    super(Job.STUDY, StudyOptions.class);
  }

  @Override
  public Usage usage() {
    return new Usage(
        "study",
        "DATA --out DIR [options]",
        "Repeats a run, to compare its mean gradient norm with the bound or with other methods.",
        "examples/quickstart.libsvm --nonconvex 0.1 --epsilon 0.1 --out runs/study",
        List.of(FolderOptions.DEFAULTS, StudyOptions.DEFAULTS),
        Flags.STUDY);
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
  String describe(Run.Ended<StudySummary> ended, String dir) {
    return String.join("\n", new StudyText(ended.findings(), ended.options()).lines())
        + "\nThe report and the measurements are in "
        + dir;
  }
}
