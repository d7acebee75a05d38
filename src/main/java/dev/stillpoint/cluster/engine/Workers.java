package dev.stillpoint.cluster.engine;

import dev.stillpoint.rounds.Worker;
import java.io.Serializable;

/**
 * Makes the worker for a shard, inside the task that holds the shard.
 *
 * @param <S> the one element of a partition
 */
@FunctionalInterface
public interface Workers<S> extends Serializable {
  Worker create(S shard);
}
