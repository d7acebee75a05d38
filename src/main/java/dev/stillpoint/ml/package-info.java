/** Stages for {@code spark.ml} pipelines, with MLlib's parameter names and meanings. */
package dev.stillpoint.ml;
