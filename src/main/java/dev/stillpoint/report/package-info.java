/** What a run writes for people and scripts: its trace, summary, coefficients and page. */
package dev.stillpoint.report;
