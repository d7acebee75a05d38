/** The inputs that Spark SQL reads. */
package dev.stillpoint.input.sql;
