/**
 * The data-parallel gradient, free of Spark: what the driver asks of each shard, what the shard's
 * worker computes, and how the replies are added.
 */
package dev.stillpoint.parallel;
