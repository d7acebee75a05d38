/** The reader of LIBSVM files. */
package dev.stillpoint.input.libsvm;
