package dev.stillpoint.cli;

import dev.stillpoint.InputException;
import dev.stillpoint.Options;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.CommandText;
import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.data.input.Format;
import dev.stillpoint.data.scoring.Overlap;
import dev.stillpoint.model.Locations;
import dev.stillpoint.run.Front;
import dev.stillpoint.run.Job;
import dev.stillpoint.run.Run;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.folder.RunFolder;
import dev.stillpoint.run.folder.RunSummary;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.training.Inputs;
import dev.stillpoint.run.training.Training;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.IOPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A command that runs a job in a folder, and resumes or repeats the run when called again. */
abstract class FolderCommand<O extends Options<O>, T extends Training, F extends Record>
    implements Command {
  private final Job<O, T, F> job;
  private final Class<O> optionsType;

  FolderCommand(Job<O, T, F> job, Class<O> optionsType) {
    this.job = job;
    this.optionsType = optionsType;
  }

  /** The columns of the trace to show as it runs. */
  abstract List<String> tableColumns(T training);

  /** Puts findings, which may come from an earlier call, into words. */
  abstract String describe(Run.Ended<F> ended, String dir);

  @Override
  public final int run(Invocation call) throws IOException {
    FolderOptions folder = call.options(FolderOptions.class);
    O given = call.options(optionsType);
    TrainOptions problem = job.problem().apply(given);
    problem.check();
    Configuration conf = call.spark().hadoopConfiguration();
    if (!Format.TABLE.equals(problem.data().format())) {
      refuseOverlap(conf, folder.out(), call.data());
    }
    try (Terminal front = new Terminal(call)) {
      Run.Ended<F> ended = new Run<>(job, front).inFolder(given, folder, conf).orElse(null);
      if (ended == null) {
        return ExitStatus.INTERRUPTED;
      }
      call.print(ended.summary(), describe(ended, Secrets.hideInUrl(folder.out())));
      if (!ended.run().advice().isEmpty()) {
        call.console().note(ended.run().advice());
      }
      return ended.run().exitStatus();
    }
  }

  /** Results among the data would be read as data the next time. */
  private static void refuseOverlap(Configuration conf, String dir, String data)
      throws IOException {
    for (String result : List.of(RunFolder.SUMMARY, RunFolder.TRACE)) {
      if (new Overlap(new Path(Locations.path(dir), result), conf).withGlob(data)) {
        throw new InputException(
            "The results in %s would become part of the data, %s. Choose an --out outside it."
                .formatted(dir, data));
      }
    }
  }

  private final class Terminal implements Front, AutoCloseable {
    private final Invocation call;
    private final double startSeconds = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;

    /** From the first step on, Ctrl-C waits for a checkpoint or for the results. */
    private @Nullable Interruption interruption;

    Terminal(Invocation call) {
      this.call = call;
    }

    @Override
    public Inputs read(TrainOptions options, Map<String, String> snapshots) {
      // A study's objective is fixed beforehand.
      return !job.equals(Job.STUDY) && !given().containsKey(Setting.LOSS.key())
          ? Inputs.readAnyClasses(call.spark(), call.data(), options, snapshots, this::note)
          : Inputs.read(call.spark(), call.data(), options, snapshots, this::note);
    }

    @Override
    public String data() {
      return call.data();
    }

    @Override
    public Map<String, Object> given() {
      return call.given();
    }

    @Override
    public boolean offers(Setting setting) {
      return usage().offers(setting);
    }

    @Override
    public void note(String sentence) {
      call.console().note(sentence);
    }

    @Override
    public String spell(String text) {
      return Flag.spell(text);
    }

    /** It names the partition count, on which the last digits depend. */
    @Override
    public String call(RunSummary run) {
      Map<String, Object> options = new LinkedHashMap<>(run.given());
      options.computeIfAbsent(Setting.PARTITIONS.key(), run.identity().options()::get);
      return CommandText.of(job.command(), run.data(), options);
    }

    @Override
    public double startSeconds() {
      return startSeconds;
    }

    @Override
    @SuppressWarnings("unchecked") // The training is the job's.
    public boolean watch(Training training, IOPredicate<BooleanSupplier> work) throws IOException {
      Interruption stop = new Interruption(call.console());
      interruption = stop;
      try (ProgressView view =
          new ProgressView(training, tableColumns((T) training), call.console())) {
        return work.test(
            () -> {
              view.update();
              return !stop.requested();
            });
      }
    }

    @Override
    public void close() {
      if (interruption != null) {
        interruption.close();
      }
    }
  }
}
