/** The JVM's end of the Python package, and what a Spark Connect server loads. */
package dev.stillpoint.connect;
