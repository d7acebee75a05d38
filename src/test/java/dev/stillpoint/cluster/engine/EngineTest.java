package dev.stillpoint.cluster.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stillpoint.ClusterException;
import dev.stillpoint.Heap;
import dev.stillpoint.InputException;
import dev.stillpoint.TestSpark;
import dev.stillpoint.cluster.engine.Engine.Choice;
import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.math.linalg.Shard;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.SharedArrays;
import dev.stillpoint.rounds.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(120)
class EngineTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  private final JavaSparkContext spark = TestSpark.context();
  private final List<String> notes = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"RESIDENT,1", "RESIDENT,2", "RESIDENT,50", "JOBS,1", "JOBS,7"})
  void everyShardAnswersAndResidentWorkersLast(Choice choice, int shards) {
    try (Engine engine = open(Probes.shards(spark, 0, shards), Probes::worker, choice)) {
      Probes.round(engine, shards, 3);
      Probes.round(engine, shards, 100_000);
      int served = Probes.round(engine, shards, 0).get(0).served();
      assertThat(served).isEqualTo(choice == Choice.RESIDENT ? 3 : 1);
      assertThat(engine.name()).isEqualToIgnoringCase(choice.name());
      assertThat(notes).isEmpty();
    }
  }

  /** Answers how often it was told that it stays. */
  private static final class Telling implements Worker {
    private int told;

    @Override
    public void stay() {
      told++;
    }

    @Override
    public void serve(Packet request, List<double[]> shared, Packet reply, Packet terms) {
      reply.clear().putInt(told);
    }
  }

  @ParameterizedTest
  @CsvSource({"RESIDENT,1", "JOBS,0"})
  void aResidentWorkerKnowsFromItsFirstRequestThatItStays(Choice choice, int expected) {
    try (Engine engine = open(Probes.shards(spark, 0, 1), shard -> new Telling(), choice)) {
      Packet[] replies = engine.round(new Packet[] {new Packet()}, new SharedArrays());
      assertThat(replies[0].reader().getInt()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"RESIDENT", "JOBS"})
  void twoDataSetsTakeOwnSharedAndMissingRequests(Choice choice) {
    List<CachedShards> data = List.of(Probes.shards(spark, 0, 2), Probes.shards(spark, 10, 4));
    try (Engine engine = Engine.open(data, Probes::worker, choice, notes::add)) {
      for (int turn = 0; turn < 2; turn++) {
        Probes.round(engine.exchange(0), 2, 5);
        Packet shared = Probes.request(4, 0.5);
        Packet[] replies =
            engine
                .exchange(1)
                .round(
                    new Packet[] {shared, null, Probes.request(2, 7), shared}, new SharedArrays());
        Probes.check(replies[0], 10, 4, 0.5);
        Probes.check(replies[2], 12, 2, 7);
        Probes.check(replies[3], 13, 4, 0.5);
        engine.exchange(1).round(new Packet[4], new SharedArrays());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "JOBS"})
  void aWorkersExceptionArrivesOnce(Choice choice) {
    CALLS.set(0);
    WorkerFactory failing =
        shard ->
            (request, shared, reply, terms) -> {
              CALLS.incrementAndGet();
              throw new ArithmeticException("no luck");
            };
    try (Engine engine = open(Probes.shards(spark, 0, 1), failing, choice)) {
      assertThatThrownBy(() -> Probes.round(engine, 1, 1))
          .isInstanceOf(ClusterException.class)
          .hasMessageContaining("java.lang.ArithmeticException: no luck")
          .hasStackTraceContaining("EngineTest.lambda");
    }
    assertThat(CALLS).hasValue(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "JOBS"})
  void badInputFoundWhileFetchingKeepsItsType(Choice choice) {
    JavaRDD<Shard> changed =
        Probes.shards(spark, 0, 2)
            .rdd()
            .map(
                shard -> {
                  throw new InputException("The rows changed.");
                });
    try (Engine engine = open(Probes.claiming(changed, 1), Probes::worker, choice)) {
      assertThatThrownBy(() -> Probes.round(engine, 2, 1))
          .isInstanceOf(InputException.class)
          .hasMessage("The rows changed.");
    }
  }

  @Test
  void tasksThatKeepFailingGiveWayToJobs() {
    CALLS.set(0);
    JavaRDD<Shard> flaky =
        Probes.shards(spark, 0, 1)
            .rdd()
            .map(
                shard -> {
                  if (CALLS.incrementAndGet() <= 4) {
                    throw new IllegalStateException("flaky disk");
                  }
                  return shard;
                });
    try (Engine engine = open(Probes.claiming(flaky, 1), Probes::worker, Choice.AUTO)) {
      Probes.round(engine, 1, 1);
      assertThat(engine.name()).isEqualTo("jobs");
      assertThat(notes).hasSize(4).allMatch(note -> note.contains("flaky disk"));
    }
  }

  @Test
  void dataBeyondMemoryKeepsItsTasksUnlessTheDiskMustBeEncrypted() {
    CachedShards huge = Probes.claiming(Probes.shards(spark, 0, 2).rdd(), 1L << 40);
    try (Engine engine = open(huge, Probes::worker, Choice.RESIDENT)) {
      Probes.round(engine, 2, 1);
      assertThat(engine.name()).isEqualTo("resident");
    }
    spark.sc().conf().set("spark.io.encryption.enabled", "true");
    try (Engine engine = open(huge, Probes::worker, Choice.AUTO)) {
      Probes.round(engine, 2, 1);
      Probes.round(engine, 2, 1);
      assertThat(engine.name()).isEqualTo("jobs");
      assertThat(notes).singleElement().asString().contains("2097152 MB", "spark.driver.memory=");
    } finally {
      spark.sc().conf().remove("spark.io.encryption.enabled");
    }
  }

  @Test
  void shardsThatCannotSpillAreServedByJobsBeyondMemory() {
    JavaRDD<Long> numbers = spark.parallelize(List.of(0L, 1L), 2);
    Workers<Long> workers = number -> Probes.worker(new Shard(number, 0, List.of()));
    try (Engine engine = Engine.open(numbers, List.of(1L, 1L << 40), workers, notes::add)) {
      Probes.round(engine, 2, 1);
      assertThat(engine.name()).isEqualTo("jobs");
      assertThat(notes).singleElement().asString().contains("cannot spill", "spark.driver.memory=");
    }
  }

  @Test
  @Tag("slow")
  void aMillionRoundsLeaveHeapAndThreadsFlat() {
    try (Engine engine = open(Probes.shards(spark, 0, 2), Probes::worker, Choice.RESIDENT)) {
      Packet request = Probes.request(1, 0);
      Packet[] requests = {request, request};
      engine.round(requests, new SharedArrays());
      long heap = Heap.liveBytes();
      int threads = Thread.activeCount();
      for (int round = 0; round < 1_000_000; round++) {
        engine.round(requests, new SharedArrays());
      }
      Probes.round(engine, 2, 1);
      assertThat(Heap.liveBytes() - heap).isLessThan(8_000_000);
      assertThat(Thread.activeCount()).isLessThanOrEqualTo(threads + 5);
    }
  }

  private Engine open(CachedShards data, WorkerFactory workers, Choice choice) {
    return Engine.open(List.of(data), workers, choice, notes::add);
  }

  /** Spark cannot stop once an interrupt has cut short the removal of a listener. */
  @Test
  void jobsNeitherAddNorRemoveListeners() {
    Jobs.run(spark.sc(), () -> 0);
    var listeners = List.copyOf(spark.sc().listenerBus().listeners());
    try (Engine engine = open(Probes.shards(spark, 0, 2), Probes::worker, Choice.RESIDENT)) {
      Probes.round(engine, 2, 1);
      assertThat(List.copyOf(spark.sc().listenerBus().listeners())).isEqualTo(listeners);
    }
    assertThat(List.copyOf(spark.sc().listenerBus().listeners())).isEqualTo(listeners);
  }
}
