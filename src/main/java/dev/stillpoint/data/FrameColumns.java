package dev.stillpoint.data;

import org.jspecify.annotations.Nullable;

/**
 * The columns of a DataFrame to train on.
 *
 * @param features a column of MLlib vectors
 * @param label a numeric column; a class is its number, from 0
 */
public record FrameColumns(String features, String label, @Nullable String weight) {}
