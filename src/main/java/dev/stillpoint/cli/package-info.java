/** The command line: thin commands over training, scoring and reports. */
package dev.stillpoint.cli;
