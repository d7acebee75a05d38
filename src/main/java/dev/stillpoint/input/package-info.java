/**
 * What all readers share: their options and limits, and the places and faults of rows.
 *
 * <p>Records that Spark moves or spills name Java's serialiser, because a cluster may be set to
 * Kryo, which cannot write records itself.
 */
package dev.stillpoint.input;
