/** Benchmarks of Stillpoint beside its peers; submit-scripts/benchmark starts them. */
package dev.stillpoint.bench;
