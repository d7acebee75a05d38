package dev.stillpoint.cluster.engine;

import dev.stillpoint.math.linalg.Shard;

/** Makes the workers for packed rows. */
@FunctionalInterface
public interface WorkerFactory extends Workers<Shard> {}
