package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.within;

import dev.stillpoint.ml.stage.FitStatus;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Fits that keep checkpoints, and fits that start from an earlier model. */
class LongFitsTest {
  private final Dataset<Row> rows = Frames.of(2);

  private static StillpointClassifier sgd() {
    return new StillpointClassifier()
        .setRegParam(0.1)
        .setMethod("sgd")
        .setBatchSize(4)
        .setNumPartitions(1)
        .setSteps(60_000);
  }

  @Test
  @Tag("slow")
  void anInterruptedFitResumesToTheSameModel(@TempDir Path folder) throws Exception {
    StillpointClassifier kept = sgd().setCheckpointDir(folder.toString()).setCheckpointSeconds(0);
    FitStatus status = new FitStatus();
    CompletableFuture<Throwable> ending = new CompletableFuture<>();
    Thread fitting =
        new Thread(() -> ending.complete(catchThrowable(() -> status.watch(() -> kept.fit(rows)))));
    fitting.start();
    // A checkpoint at every step makes this run far too slow to end by itself.
    while (!status.line().matches(".*step \\d\\d.*") && !ending.isDone()) {
      Thread.sleep(10);
    }
    fitting.interrupt();
    assertThat(ending.get()).isInstanceOf(CancellationException.class);

    StillpointClassificationModel resumed = kept.setCheckpointSeconds(60).fit(rows);
    assertThat(resumed.summary().file("summary.json")).contains("Resuming the run");
    assertThat(resumed.coefficients()).isEqualTo(sgd().fit(rows).coefficients());
    assertThat(Model.load(folder).parameters()).isEqualTo(resumed.model().parameters());

    StillpointClassificationModel repeated = kept.fit(rows);
    assertThat(repeated.coefficients()).isEqualTo(resumed.coefficients());
    assertThat(repeated.summary().trace().column("seconds"))
        .isEqualTo(resumed.summary().trace().column("seconds"));

    assertThatThrownBy(() -> kept.setRegParam(0.2).setSteps(10).fit(rows))
        .hasMessageContainingAll("regParam was 0.1", "checkpointDir", "overwrite");
    assertThat(kept.setOverwrite(true).fit(rows).summary().result().measurement().step())
        .isEqualTo(10);
  }

  @Test
  void aFitStartsFromASavedModel(@TempDir Path folder) throws IOException {
    StillpointClassificationModel first = new StillpointClassifier().setRegParam(0.1).fit(rows);
    first.write().overwrite().save(folder.toString());
    double[] history =
        new StillpointClassifier()
            .setRegParam(0.1)
            .setInit(folder.toString())
            .fit(rows)
            .summary()
            .objectiveHistory();
    assertThat(history[0])
        .isCloseTo(first.summary().result().measurement().objective(), within(1e-12));
  }
}
