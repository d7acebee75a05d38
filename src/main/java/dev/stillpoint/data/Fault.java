package dev.stillpoint.data;

import java.io.Serializable;

/**
 * A fault in the input. Tasks return it as a value: Spark would retry an exception, and report
 * whichever came first in time, not in the file.
 */
record Fault(Position position, String cause) implements Serializable {}
