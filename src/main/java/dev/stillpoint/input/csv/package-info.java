/** CSV and TSV files as tables. */
package dev.stillpoint.input.csv;
