package dev.stillpoint.training;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.stillpoint.CsvOutput;
import dev.stillpoint.InputException;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;

/**
 * Takes a {@link Job} to its end in a {@link RunFolder}: it decides whether the run is new,
 * resumed, already finished or refused, and checkpoints it on the way.
 */
public final class Driver implements Closeable {
  private final RunFolder folder;
  private final boolean overwrite;
  private final double secondsBetweenCheckpoints;
  private final Consumer<String> notes;

  public Driver(RunFolder folder, Options options, Consumer<String> notes) {
    this.folder = folder;
    this.notes = notes;
    overwrite = options.get(TrainOptions.OVERWRITE);
    secondsBetweenCheckpoints = options.get(TrainOptions.CHECKPOINT_EVERY).toMillis() / 1e3;
  }

  /**
   * Refuses what can be refused before the data is loaded.
   *
   * @param given the run as far as the user spelled it out
   * @param results the names that the run will write in the folder, besides summary and trace
   * @return the partition count of the stored run that this one may turn out to be
   */
  public Optional<Integer> admit(RunIdentity given, List<String> results) throws IOException {
    Optional<RunIdentity> unfinished = unfinished();
    Optional<RunIdentity> finished = finished().map(RunIdentity::readFrom);
    Optional<RunIdentity> resumable = unfinished.filter(run -> run.conflicts(given).isEmpty());
    Optional<RunIdentity> match =
        resumable.or(() -> finished.filter(run -> run.conflicts(given).isEmpty()));
    Optional<RunIdentity> stored = unfinished.or(() -> finished);
    if (match.isEmpty() && stored.isPresent() && !overwrite) {
      throw refusal(stored.get().conflicts(given));
    }
    if (match.isEmpty() || resumable.isPresent()) { // Repeating a summary writes nothing.
      folder.reserve(results);
    }
    return match.map(run -> run.options().path(TrainOptions.PARTITIONS.name()).asInt());
  }

  /** The summary of this very run, if it has finished before and is not to be replaced. */
  public Optional<JsonNode> earlierSummary(RunIdentity run) throws IOException {
    return folder.lostModel()
        ? Optional.empty()
        : finished().filter(summary -> RunIdentity.readFrom(summary).differences(run).isEmpty());
  }

  /**
   * Runs the job, from its last checkpoint if there is one.
   *
   * @param clock the run's time, which is part of its state
   * @param proceed is asked after each piece of work; if it declines, the state is checkpointed
   * @return whether the job reached its end
   */
  public boolean run(Job job, RunIdentity run, Stopwatch clock, BooleanSupplier proceed)
      throws IOException {
    folder.claim();
    Stateful state = new WholeState(job, clock);
    if (resumes(run)) {
      folder.checkpoints().restore(state);
      notes.accept(
          "Resuming the run in %s from step %d.".formatted(folder, job.optimizer().steps()));
    } else {
      folder.checkpoints().write(run, null);
    }
    try (LiveTrace live = folder.liveTrace()) {
      live.update(job.trace());
      Stopwatch sinceCheckpoint = new Stopwatch();
      while (job.optimizer().advance()) {
        live.update(job.trace());
        boolean stop = !proceed.getAsBoolean();
        if (stop || sinceCheckpoint.seconds() >= secondsBetweenCheckpoints) {
          folder.checkpoints().write(run, state);
          sinceCheckpoint.set(0);
        }
        if (stop) {
          return false;
        }
      }
    }
    return true;
  }

  /** Stores the job's trace, its other results and its summary, in place of any earlier ones. */
  public void publish(Job job, ObjectNode summary, RunFolder.Results results) throws IOException {
    folder.publish(
        summary,
        (files, staged) -> {
          try (CsvOutput csv = new CsvOutput(files.create(new Path(staged, RunFolder.TRACE)))) {
            job.trace().write(csv);
          }
          results.write(files, staged);
        });
  }

  /** Gives up a run that failed, if it would replace one whose summary is worth keeping. */
  public boolean yieldTo(Predicate<JsonNode> worthKeeping) throws IOException {
    if (folder.summary().filter(worthKeeping).isEmpty()) {
      return false;
    }
    folder.abandon();
    return true;
  }

  @Override
  public void close() throws IOException {
    folder.release();
  }

  private boolean resumes(RunIdentity run) throws IOException {
    Optional<RunIdentity> unfinished = unfinished();
    if (unfinished.isPresent() && unfinished.get().differences(run).isEmpty()) {
      return true;
    }
    Optional<RunIdentity> stored =
        unfinished.isPresent() ? unfinished : finished().map(RunIdentity::readFrom);
    List<String> differences = stored.map(other -> other.differences(run)).orElse(List.of());
    if (!differences.isEmpty() && !overwrite) {
      throw refusal(differences);
    }
    return false;
  }

  /** The finished run, unless it is to be replaced. */
  private Optional<JsonNode> finished() throws IOException {
    return overwrite ? Optional.empty() : folder.summary();
  }

  private Optional<RunIdentity> unfinished() throws IOException {
    try {
      return folder.checkpoints().identity();
    } catch (InputException unreadable) {
      if (overwrite) {
        return Optional.empty();
      }
      throw unreadable;
    }
  }

  private InputException refusal(List<String> differences) {
    return new InputException(
        "%s holds a different run: %s.\nChoose another --out, or add --overwrite to replace it."
            .formatted(folder, String.join("; ", differences)));
  }

  private record WholeState(Job job, Stopwatch clock) implements Stateful {
    @Override
    public void save(DataOutput out) throws IOException {
      out.writeDouble(clock.seconds());
      job.trace().save(out);
      job.optimizer().save(out);
      job.save(out);
    }

    @Override
    public void restore(DataInput in) throws IOException {
      clock.set(in.readDouble());
      job.trace().restore(in);
      job.optimizer().restore(in);
      job.restore(in);
    }
  }
}
