/**
 * What all readers share. A reader is a {@code RowCursor}; its rows are checked and packed into
 * chunks, and a {@code RowSource} holds the chunks of a whole input.
 *
 * <p>Records that Spark moves or spills name Java's serialiser, because a cluster may be set to
 * Kryo, which cannot write records itself.
 */
package dev.stillpoint.input;
