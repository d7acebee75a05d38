package dev.stillpoint.cluster.engine;

import dev.stillpoint.cluster.spark.Jobs;
import dev.stillpoint.rounds.Packet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskContext;

/**
 * A resident task in the driver's JVM. Packets are handed over as they are, and the driver's thread
 * may carry out an order in the task's stead, so that a round never waits for a thread to wake.
 */
final class LocalTask extends ResidentTask {
  private final HeldShards<?> shards;
  private final Signal signal = new Signal();
  private final AtomicBoolean posted = new AtomicBoolean();
  private volatile boolean dismissed;

  LocalTask(Registration registration, Runnable answered, HeldShards<?> shards) {
    super(registration, answered);
    this.shards = shards;
  }

  /** The life of the task. */
  void run(TaskContext context) {
    BooleanSupplier called = () -> posted.get() || dismissed;
    while (!dismissed) {
      Jobs.checkInterrupt();
      if (!Signal.spinUntil(called)) {
        signal.sleepUnless(called, Long.MAX_VALUE);
      }
      context.killTaskIfInterrupted();
      serveIfPosted();
    }
  }

  @Override
  void post() {
    posted.set(true);
    signal.wake();
  }

  /** Carries out the posted order on this thread, unless another has taken it. */
  void serveIfPosted() {
    if (posted.get() && posted.compareAndSet(true, false)) {
      serve();
    }
  }

  /** Carries out an order that has not been posted. */
  void serve() {
    synchronized (shards) {
      if (dismissed) {
        return; // The task may have let go of its shards.
      }
      shards.serve(order.message(), order.shared(), null);
    }
    // After a cancelled task's answer, the driver's thread would start on one more round alone.
    Jobs.checkInterrupt();
    answered.run();
  }

  @Override
  List<Packet> answer() {
    return shards.answer();
  }

  @Override
  void releaseAnswer() {
    shards.answer().clear();
  }

  @Override
  void dismiss() {
    dismissed = true;
    signal.wake();
  }
}
