package dev.stillpoint;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.univocity.parsers.common.TextWritingException;
import com.univocity.parsers.csv.CsvWriter;
import com.univocity.parsers.csv.CsvWriterSettings;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes every CSV file of the project: UTF-8, commas and line feeds. A double keeps all its
 * digits, null and NaN are empty cells, and text that a spreadsheet would run as a formula gets a
 * leading apostrophe.
 */
public final class CsvOutput implements Closeable {
  /** With their full-width forms, which some spreadsheets also run. */
  private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

  /** A signed number, or a sign alone, which is a common label and no formula. */
  private static final Pattern HARMLESS = Pattern.compile("[-+]([\\d.,]++([eE][-+]?\\d++)?%?)?");

  private final Writer text;
  private final CsvWriter csv;
  private final boolean guarded;

  /** Takes over the stream, and closes it in {@link #close}. */
  public CsvOutput(OutputStream out) {
    this(out, true);
  }

  /** For a program to read: text that a spreadsheet would run as a formula stays as it is. */
  public static CsvOutput verbatim(OutputStream out) {
    return new CsvOutput(out, false);
  }

  private CsvOutput(OutputStream out, boolean guarded) {
    this.guarded = guarded;
    CsvWriterSettings settings = new CsvWriterSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.trimValues(false);
    settings.setSkipEmptyLines(false);
    settings.setQuoteEscapingEnabled(true);
    settings.setNormalizeLineEndingsWithinQuotes(false);
    settings.setQuotationTriggers('\r', '\t', ';');
    text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
    csv = new CsvWriter(text, settings);
  }

  /** Writes a row of numbers, text or nulls; the header is a row like any other. */
  public void row(@Nullable Object... cells) throws IOException {
    row(Arrays.asList(cells));
  }

  /** As {@link #row(Object...)}. */
  public void row(List<? extends @Nullable Object> cells) throws IOException {
    String[] written = new String[cells.size()];
    for (int i = 0; i < written.length; i++) {
      written[i] = spell(cells.get(i));
    }
    try {
      csv.writeRow(written);
    } catch (TextWritingException e) {
      // The library's own message quotes the whole row.
      throw new IOException(ExceptionUtils.getRootCause(e).getMessage(), e);
    }
  }

  private String spell(@Nullable Object cell) {
    if (cell instanceof Double number) {
      return number.isNaN() ? "" : NumberOutput.toString(number, true);
    }
    String value = cell == null ? "" : cell.toString();
    return guarded && runsAsFormula(value.strip()) ? "'" + value : value;
  }

  private static boolean runsAsFormula(String value) {
    return !value.isEmpty()
        && FORMULA_STARTS.indexOf(value.charAt(0)) >= 0
        && !HARMLESS.matcher(value).matches();
  }

  /** Hands the rows written so far to the stream, and flushes it. */
  public void flush() throws IOException {
    text.flush();
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
