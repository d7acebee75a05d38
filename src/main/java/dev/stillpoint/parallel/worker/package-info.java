/**
 * A shard's end of a round: it walks the rows and answers {@link
 * dev.stillpoint.parallel.worker.Question}s.
 */
package dev.stillpoint.parallel.worker;
