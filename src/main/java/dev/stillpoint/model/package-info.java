/** The fitted model: its labels, scoring, metrics and files. */
package dev.stillpoint.model;
