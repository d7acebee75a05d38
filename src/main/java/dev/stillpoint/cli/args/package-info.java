/** Flags and configuration files to records of options. */
package dev.stillpoint.cli.args;
