/**
 * The {@link dev.stillpoint.parallel.Exchange} on Spark: resident tasks that answer round after
 * round, or a job for each round. {@link dev.stillpoint.engine.Engine} is the way in.
 */
package dev.stillpoint.engine;
