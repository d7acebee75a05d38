/** Learns from the rows how strongly to penalise each group of features. */
package dev.stillpoint.stats.penalty;
