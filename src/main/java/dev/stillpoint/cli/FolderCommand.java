package dev.stillpoint.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.InputException;
import dev.stillpoint.Secrets;
import dev.stillpoint.linalg.Kernels;
import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Storage;
import dev.stillpoint.report.Json;
import dev.stillpoint.scoring.Overlap;
import dev.stillpoint.training.Driver;
import dev.stillpoint.training.Job;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Prepared;
import dev.stillpoint.training.RunFolder;
import dev.stillpoint.training.RunIdentity;
import dev.stillpoint.training.Stopwatch;
import dev.stillpoint.training.TrainOptions;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A command that runs a {@link Job} into a folder, and resumes or repeats it when called again. */
abstract class FolderCommand<J extends Job> implements Command {
  /** The summary's field for what went amiss and what to do, which is also shown as a note. */
  static final String ADVICE = "advice";

  private static final String STATUS = "exitStatus";
  private static final String GO_ON = "Run the same command again to go on.";

  /** Refuses options that cannot work together, before Spark starts. */
  abstract void check(Options options);

  /** The files and folders that it writes in DIR, besides the summary and the trace. */
  abstract List<String> results();

  /** The options with which the problem is prepared. */
  Options ofProblem(Options given) {
    return given;
  }

  /** Sets the job up. It may then be put into a stored state. */
  abstract J start(Prepared prepared, Options given);

  /** The columns of the trace to show as the job runs. */
  abstract List<String> tableColumns(J job);

  /** Begins the summary of a job that has ended, and returns its {@link ExitStatus}. */
  abstract int summarize(J job, ObjectNode summary);

  /** Writes the {@link #results} into an empty folder. */
  abstract void write(J job, ObjectNode summary, FileSystem files, Path folder) throws IOException;

  /** Puts a summary, which may come from an earlier call, into words. */
  abstract String describe(JsonNode summary, String dir);

  @Override
  public final int run(Invocation call) throws IOException {
    Options given = call.options();
    String dir = given.get(TrainOptions.OUT);
    check(given);
    FileSystem files = Storage.fileSystem(Locations.path(dir), call.spark().hadoopConfiguration());
    double startSeconds = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
    refuseOverlap(files, dir, call.data());
    try (Driver driver =
        new Driver(RunFolder.open(files, dir, call.console()::note), given, call.console()::note)) {
      Options options =
          driver
              .admit(RunIdentity.of(name(), givenOnly(given), Map.of()), results())
              .map(stored -> given.withDefault(TrainOptions.PARTITIONS, stored))
              .orElse(given);
      Stopwatch loading = new Stopwatch();
      try (Prepared prepared =
          Prepared.load(call.spark(), call.data(), ofProblem(options), call.console()::note)) {
        double loadSeconds = loading.seconds() - prepared.clock().seconds();
        return runJob(
            call,
            driver,
            prepared,
            Json.object().put("start", startSeconds).put("load", loadSeconds));
      }
    }
  }

  private int runJob(Invocation call, Driver driver, Prepared prepared, ObjectNode seconds)
      throws IOException {
    J job = start(prepared, call.options());
    RunIdentity identity =
        RunIdentity.of(
            name(),
            job.options().describe(OptionGroup.flatten(options())),
            prepared.fingerprints());
    Optional<JsonNode> earlier = driver.earlierSummary(identity);
    if (earlier.isPresent()) {
      call.console()
          .note("This run has already finished. Its summary follows; --overwrite runs it anew.");
      // The first release stored URLs whole.
      return announce(call, Json.editText(earlier.get(), Secrets::hideInUrl));
    }
    try (Interruption interruption = new Interruption(call.console(), GO_ON)) {
      if (!drive(call, driver, job, identity, prepared.clock(), interruption)) {
        call.console().note("Saved a checkpoint at step " + job.optimizer().steps() + ".");
        return ExitStatus.INTERRUPTED;
      }
      ObjectNode summary = Json.object();
      int status = summarize(job, summary);
      summary
          .put(STATUS, status)
          .put("data", Secrets.hideInUrl(call.data()))
          .put("rows", prepared.data().rows())
          .put("features", prepared.data().features())
          .put("engine", prepared.engineName())
          .put("kernels", Kernels.BEST.name())
          .put("version", Main.VERSION)
          .set("seconds", seconds.put("train", prepared.clock().seconds()));
      identity
          .addTo(summary)
          .set("given", Json.editText(Json.tree(givenOnly(call.options())), Secrets::hideInUrl));
      Json.editText(summary, Flags::spell);
      if (status == ExitStatus.DIVERGED
          && driver.yieldTo(other -> other.path(STATUS).asInt() != ExitStatus.DIVERGED)) {
        call.console().note("The earlier run and its results are kept as they were.");
      } else {
        driver.publish(job, summary, (files, folder) -> write(job, summary, files, folder));
      }
      return announce(call, summary);
    }
  }

  private boolean drive(
      Invocation call,
      Driver driver,
      J job,
      RunIdentity identity,
      Stopwatch clock,
      Interruption interruption)
      throws IOException {
    try (ProgressView view = new ProgressView(job, tableColumns(job), call.console())) {
      return driver.run(
          job,
          identity,
          clock,
          () -> {
            view.update();
            return !interruption.requested();
          });
    }
  }

  private int announce(Invocation call, JsonNode summary) {
    boolean json = call.options().get(CommonOptions.JSON);
    call.console()
        .result(
            json
                ? Json.text(summary)
                : describe(summary, Secrets.hideInUrl(call.options().get(TrainOptions.OUT))));
    String advice = summary.path(ADVICE).asText("");
    if (!advice.isEmpty()) {
      call.console().note(advice);
    }
    return summary.path(STATUS).asInt();
  }

  private Map<String, Object> givenOnly(Options given) {
    return given.describe(OptionGroup.flatten(options()).stream().filter(given::has).toList());
  }

  /** Results among the data would be read as data the next time. */
  private static void refuseOverlap(FileSystem files, String dir, String data) throws IOException {
    for (String result : List.of(RunFolder.SUMMARY, RunFolder.TRACE)) {
      if (new Overlap(new Path(Locations.path(dir), result), files.getConf()).withGlob(data)) {
        throw new InputException(
            "The results in %s would become part of the data, %s. Choose an --out outside it."
                .formatted(dir, data));
      }
    }
  }
}
