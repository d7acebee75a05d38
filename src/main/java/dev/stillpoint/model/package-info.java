/** The fitted model: its feature mapping, labels, scoring, metrics and files. */
package dev.stillpoint.model;
