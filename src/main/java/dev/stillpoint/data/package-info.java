/**
 * Files and DataFrames to numbered, packed, cached partitions.
 *
 * <p>{@link dev.stillpoint.data.DataLoader} is the way in. A {@code Source} parses its input into
 * chunks. A {@code Scan} caches them, reports the first fault and numbers the rows. {@code
 * Sharding} then packs them into shards, sharing the chunks' arrays where it can.
 *
 * <p>Records that Spark moves or spills name Java's serialiser, because a cluster may be set to
 * Kryo, which cannot write records itself.
 */
package dev.stillpoint.data;
