package dev.stillpoint.engine;

import dev.stillpoint.linalg.Shard;
import dev.stillpoint.parallel.Worker;
import java.io.Serializable;

/** Makes the worker for a shard, inside the task that holds the shard. */
@FunctionalInterface
public interface WorkerFactory extends Serializable {
  Worker create(Shard shard);
}
