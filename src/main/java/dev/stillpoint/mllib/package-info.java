/**
 * MLlib's {@code GradientDescent} on resident tasks, for any {@code Gradient} and {@code Updater}.
 */
package dev.stillpoint.mllib;
