package dev.stillpoint.cli.args;

import dev.stillpoint.Declaration.Topic;
import dev.stillpoint.Setting;
import dev.stillpoint.run.options.StudyOptions;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;

/** The flags of each command. One that takes a whole topic gets that topic's new settings too. */
public final class Flags {

  /** Flags that the help lists under one heading. */
  public record Section(String heading, List<Flag> flags) {

    private Section and(Flag... more) {
      return new Section(heading, Stream.concat(flags.stream(), Stream.of(more)).toList());
    }

    private Section and(Setting... more) {
      return and(Stream.of(more).map(Flag::of).toArray(Flag[]::new));
    }
  }

  public static final Section GENERAL = all(Topic.GENERAL);

  public static final List<Section> TRAIN =
      EnumSet.range(Topic.OUTPUT, Topic.EXECUTION).stream().map(Flags::all).toList();

  public static final List<Section> TUNE =
      List.of(
          all(Topic.OUTPUT),
          all(Topic.SEARCH)
              .and(
                  Flag.of(Setting.VALIDATION)
                      .saying(
                          "PATH|FRACTION",
                          "One split in place of folds: a path, or a fraction of DATA to hold out."))
              .and(Setting.SEED),
          all(Topic.DATA, Setting.VALIDATION),
          all(
              Topic.OBJECTIVE,
              Setting.L2,
              Setting.STRENGTH,
              Setting.L1,
              Setting.NONCONVEX,
              Setting.PRIOR,
              Setting.FORGET),
          some("Each fit")
              .and(Flag.of(Setting.METHOD).saying("NAME", "svrg, lbfgs or auto. Default: auto."))
              .and(Setting.GAP, Setting.TOLERANCE, Setting.STEPS, Setting.EPOCHS),
          all(Topic.EXECUTION));

  public static final List<Section> STUDY =
      List.of(
          all(Topic.OUTPUT),
          all(Topic.STUDY)
              .and(
                  Setting.STEPS,
                  Setting.EPOCHS,
                  Setting.MEASURE_EVERY,
                  Setting.LOWER_BOUND,
                  Setting.PL_CONSTANT,
                  Setting.RADIUS),
          new Section(
              "Lists with commas, of which each combination is run",
              StudyOptions.LISTS.stream()
                  .map(Flag::of)
                  .map(one -> one.saying(one.label() + ",...", one.help()))
                  .toList()),
          all(Topic.DATA),
          all(Topic.OBJECTIVE),
          all(Topic.NETWORK),
          some("Method").and(Setting.NESTEROV, Setting.INIT, Setting.SEED),
          all(Topic.EXECUTION));

  public static final List<Section> PLAN =
      List.of(
          all(Topic.PLAN)
              .and(Flag.of(Setting.EPSILON).asRequired())
              .and(Setting.LOWER_BOUND, Setting.PL_CONSTANT),
          all(Topic.DATA),
          all(Topic.OBJECTIVE),
          all(Topic.NETWORK),
          all(Topic.METHOD).and(Setting.SAMPLING, Setting.COMPRESS),
          all(Topic.EXECUTION));

  /** How to read rows to score. The rest is the model's. */
  private static final Section TO_SCORE =
      some("Data")
          .and(
              Setting.FORMAT,
              Setting.READ_OPTION,
              Setting.NO_HEADER,
              Setting.MISSING,
              Setting.MISSING_VALUE,
              Setting.DATE_FORMAT);

  public static final List<Section> PREDICT =
      List.of(
          all(Topic.MODEL),
          some("Output")
              .and(
                  Flag.of(Setting.OUT)
                      .saying("PATH", "One CSV file if PATH ends in .csv, else a Parquet folder."),
                  Flag.of(Setting.OVERWRITE)
                      .saying("", "Replace PATH, once the new predictions are whole.")),
          all(Topic.PREDICTIONS),
          TO_SCORE);

  public static final List<Section> EVALUATE =
      List.of(
          all(Topic.MODEL),
          all(Topic.EVALUATION),
          TO_SCORE
              .and(
                  Flag.of(Setting.LABEL)
                      .saying("COLUMN", "A table's label column. Default: as in training."),
                  Flag.of(Setting.WEIGHT)
                      .saying(
                          "COLUMN",
                          "A column of row weights for every metric. Default: as in training, if DATA has it."))
              .and(Setting.LABEL_MAP));

  public static final List<Section> EXPORT =
      List.of(
          all(Topic.MODEL),
          some("Output")
              .and(
                  Flag.of(Setting.OUT).saying("FILE", "A name that ends in .sql or .onnx."),
                  Flag.of(Setting.OVERWRITE)
                      .saying("", "Replace FILE, once the new one is whole.")),
          all(Topic.SQL)
              .and(
                  Flag.of(Setting.KEEP)
                      .saying("A,B,...", "Columns to copy beside the predictions, such as a key.")),
          some("Data").and(Setting.MISSING, Setting.MISSING_VALUE));

  private Flags() {}

  private static Section all(Topic topic, Setting... but) {
    return new Section(
        topic.heading(),
        Stream.of(Setting.values())
            .filter(one -> one.declaration().topic() == topic && !List.of(but).contains(one))
            .map(Flag::of)
            .toList());
  }

  private static Section some(String heading) {
    return new Section(heading, List.of());
  }
}
