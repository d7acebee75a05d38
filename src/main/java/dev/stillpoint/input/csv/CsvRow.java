package dev.stillpoint.input.csv;

import dev.stillpoint.input.RowPosition;

/**
 * A record below the header that is not empty.
 *
 * @param line where it starts, if its file is read from the top
 * @param numbers the value of each field, or NaN; none unless totals are looked for
 */
@SuppressWarnings("ArrayRecordComponent")
record CsvRow(RowPosition position, long line, String[] fields, double[] numbers) {}
