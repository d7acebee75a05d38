package dev.stillpoint.engine;

import static dev.stillpoint.training.TrainOptions.LOSS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stillpoint.InputException;
import dev.stillpoint.data.DataLoader;
import dev.stillpoint.data.Dataset;
import dev.stillpoint.data.ReadOptions;
import dev.stillpoint.engine.Engine.Choice;
import dev.stillpoint.linalg.Shard;
import dev.stillpoint.objective.Architecture;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.Penalty;
import dev.stillpoint.optim.Constraint;
import dev.stillpoint.optim.Problem;
import dev.stillpoint.optim.Scaling;
import dev.stillpoint.optim.Starts;
import dev.stillpoint.optim.Stopping;
import dev.stillpoint.optim.Svrg;
import dev.stillpoint.optim.SvrgSettings;
import dev.stillpoint.parallel.ShardWorker;
import dev.stillpoint.parallel.ShardedData;
import dev.stillpoint.parallel.Tripwire;
import dev.stillpoint.parallel.Worker;
import dev.stillpoint.training.Options;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A fault on a standalone cluster changes how long a run takes, and never its result. */
@Timeout(300)
@SuppressWarnings("NullAway.Init")
class LostExecutorsIT {
  private static final Loss LOGISTIC = Options.NONE.get(LOSS);

  private static StandaloneCluster cluster;
  private static JavaSparkContext spark;
  private static String path;
  private static double[] undisturbed;

  @TempDir private Path folder;
  private final List<String> notes = new ArrayList<>();

  @BeforeAll
  static void start(@TempDir Path scratch) throws Exception {
    cluster = new StandaloneCluster(SparkHome.fromClassPath(scratch), scratch, 2);
    spark =
        cluster.connect(
            Map.of(
                "spark.executor.heartbeatInterval", "1s",
                "spark.storage.blockManagerHeartbeatTimeoutMs", "8s",
                "spark.network.timeoutInterval", "1s"));
    path = Fits.write(scratch.resolve("data"), 3, 1000, 5, 20);
    StandaloneCluster.awaitExecutors(spark, 2);
    undisturbed = fit(path, ShardWorker::new, Choice.RESIDENT, new ArrayList<>());
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @BeforeEach
  void bothExecutorsAreBack() throws InterruptedException {
    StandaloneCluster.awaitExecutors(spark, 2);
  }

  @Test
  void undisturbedFitsAgreeOnBothEnginesAndAnyPartitions() {
    Fits.checkAgreement(spark, path);
  }

  @Test
  void killedInAnExactPass() {
    survives(new Sabotage(Tripwire.IN_A_PASS, "KILL", false, marker()));
  }

  @Test
  void killedInAStepForGood() throws IOException {
    try {
      survives(new Sabotage(Tripwire.IN_A_STEP, "KILL", true, marker()));
      assertThat(cluster.children()).hasSize(1);
    } finally {
      cluster.addWorker();
    }
  }

  @Test
  void frozenInAStep() {
    try {
      survives(new Sabotage(Tripwire.IN_A_STEP, "STOP", false, marker()));
      assertThat(notes.get(0)).contains("heartbeat timed out");
    } finally {
      // Its worker would get to that ten seconds later.
      cluster.children().stream()
          .filter(executor -> new File(marker(), "" + executor.pid()).exists())
          .forEach(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void killedWhileLoading() {
    ProcessHandle victim = cluster.children().get(0);
    StandaloneCluster.signal("STOP", victim.pid());
    AtomicInteger started = new AtomicInteger();
    SparkListener killer =
        new SparkListener() {
          @Override
          public void onTaskStart(SparkListenerTaskStart start) {
            if (started.incrementAndGet() == 2) {
              victim.destroyForcibly();
            }
          }
        };
    spark.sc().addSparkListener(killer);
    assertThat(fit(path, ShardWorker::new, Choice.RESIDENT, notes)).isEqualTo(undisturbed);
    spark.sc().removeSparkListener(killer);
    assertThat(victim.isAlive()).isFalse();
  }

  @Test
  @Tag("long")
  void killedUnderTheJobsEngine() {
    File marker = marker();
    WorkerFactory workers =
        shard -> {
          new Sabotage(Tripwire.IN_A_STEP, "KILL", false, marker).strike();
          return new ShardWorker(shard);
        };
    assertThat(fit(path, workers, Choice.JOBS, notes)).isEqualTo(undisturbed);
    assertThat(marker).exists();
  }

  @Test
  @Tag("long")
  void rowsThatChangedBeforeTheLossAreRefused() throws IOException {
    String own = Fits.write(folder.resolve("data"), 3, 1000, 5, 20);
    try (Dataset data = load(own)) {
      for (int part = 0; part < 3; part++) {
        Path file = Path.of(own, "part-0000" + part);
        Files.writeString(file, Files.readString(file).replace(":0.5", ":0.6"));
      }
      Sabotage sabotage = new Sabotage(Tripwire.IN_A_STEP, "KILL", false, marker());
      assertThatThrownBy(() -> fit(data, sabotage, Choice.RESIDENT, notes))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("changed");
    }
  }

  private void survives(Sabotage sabotage) {
    assertThat(fit(path, sabotage, Choice.RESIDENT, notes)).isEqualTo(undisturbed);
    assertThat(notes).first().asString().startsWith("Lost a task on executor");
  }

  private File marker() {
    return folder.resolve("struck").toFile();
  }

  private static Dataset load(String path) {
    return new DataLoader(spark, ReadOptions.builder().partitions(4).build()).load(path, LOGISTIC);
  }

  private static double[] fit(
      String path, WorkerFactory workers, Choice choice, List<String> notes) {
    try (Dataset data = load(path)) {
      return fit(data, workers, choice, notes);
    }
  }

  private static double[] fit(
      Dataset data, WorkerFactory workers, Choice choice, List<String> notes) {
    List<CachedShards> cached = List.of(new CachedShards(data.shards(), data.infos()));
    try (Engine engine = Engine.open(cached, workers, choice, notes::add)) {
      Architecture shape = Architecture.linear(LOGISTIC, data.features(), 1, true);
      ShardedData rows = new ShardedData(engine, data.infos(), Scaling.none(shape));
      Svrg svrg =
          new Svrg(
              new Problem(shape, new Penalty(1e-3, 0, 0), Constraint.none(), rows, null),
              new SvrgSettings(0, 0, 40, 0, Stopping.NEVER),
              Starts.constant(shape, 0),
              (replica, measurement, x) -> {});
      while (svrg.advance()) {
        assertThat(engine.name()).isEqualToIgnoringCase(choice.name());
      }
      return svrg.result().parameters();
    }
  }

  /**
   * Has the first executor that reaches the tripwire send itself a signal.
   *
   * @param forGood whether it first kills the worker that started it
   * @param marker a folder that it makes, with its process number inside
   */
  private record Sabotage(Tripwire moment, String signal, boolean forGood, File marker)
      implements WorkerFactory {
    @Override
    public Worker create(Shard shard) {
      return moment.worker(shard, this::strike);
    }

    void strike() {
      ProcessHandle self = ProcessHandle.current();
      if (marker.mkdir() && new File(marker, "" + self.pid()).mkdir()) {
        if (forGood) {
          self.parent().orElseThrow().destroyForcibly();
        }
        StandaloneCluster.signal(signal, self.pid());
      }
    }
  }
}
