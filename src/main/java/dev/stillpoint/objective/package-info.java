/** Losses and networks: values, gradients and Hessian products. */
package dev.stillpoint.objective;
