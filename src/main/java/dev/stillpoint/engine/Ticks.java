package dev.stillpoint.engine;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Periodic work on a daemon thread of its own. */
final class Ticks {
  private Ticks() {}

  /** Runs the work again and again, until the returned service is shut down. */
  @SuppressWarnings("FutureReturnValueIgnored")
  static ScheduledExecutorService every(Duration period, String threadName, Runnable work) {
    ScheduledExecutorService clock =
        Executors.newSingleThreadScheduledExecutor(
            loop -> {
              Thread thread = new Thread(loop, threadName);
              thread.setDaemon(true);
              return thread;
            });
    clock.scheduleWithFixedDelay(work, period.toMillis(), period.toMillis(), TimeUnit.MILLISECONDS);
    return clock;
  }
}
