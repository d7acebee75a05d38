/** The parameters of the stages, and the options of a run that they stand for. */
package dev.stillpoint.ml.param;
