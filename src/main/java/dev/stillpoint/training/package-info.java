/** One run from options to result: the path that the command line and spark.ml share. */
package dev.stillpoint.training;
