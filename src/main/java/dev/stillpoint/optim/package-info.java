/** The driver's loop: methods, step sizes, projections, averaging and stopping. */
package dev.stillpoint.optim;
