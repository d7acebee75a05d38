package dev.stillpoint.input.csv;

import com.univocity.parsers.common.TextParsingException;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import dev.stillpoint.InputException;
import dev.stillpoint.input.InputLimits;
import dev.stillpoint.input.text.EightBytes;
import dev.stillpoint.input.text.Lines;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Splits records into fields. A record is a line, or several if a quoted field spans them. */
final class CsvRecords {
  private final char separator;
  private final CsvParser parser;

  CsvRecords(char separator) {
    this.separator = separator;
    CsvParserSettings settings = new CsvParserSettings();
    settings.getFormat().setDelimiter(separator);
    settings.getFormat().setLineSeparator("\n");
    settings.setCommentProcessingEnabled(false);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.RAISE_ERROR);
    settings.setNullValue("");
    settings.setEmptyValue("");
    settings.setMaxCharsPerColumn(-1);
    settings.setMaxColumns(InputLimits.COLUMNS);
    settings.setErrorContentLength(0);
    parser = new CsvParser(settings);
  }

  /** Whether a line ends inside a quoted field. A quote opens one only at the start of a field. */
  static boolean endsInQuotes(Lines line, char separator, boolean startsInQuotes) {
    byte[] bytes = line.bytes();
    if (EightBytes.find(bytes, line.from(), line.to(), '"') == line.to()) {
      return startsInQuotes;
    }
    boolean quoted = startsInQuotes;
    boolean fieldStart = !quoted;
    for (int at = line.from(); at < line.to(); at++) {
      if (bytes[at] == '"' && quoted && bytes[at + 1] == '"') {
        at++;
      } else if (bytes[at] == '"') {
        quoted = !quoted && fieldStart;
        fieldStart = false;
      } else if (!quoted) {
        fieldStart = bytes[at] == separator || (fieldStart && bytes[at] >= 0 && bytes[at] <= ' ');
      }
    }
    return quoted;
  }

  static boolean isEmpty(String[] fields) {
    return Arrays.stream(fields).allMatch(String::isBlank);
  }

  /** The fields of the record that starts on the current line. Moves to its last line. */
  String[] read(Lines lines) {
    String text = decode(lines);
    if (text.indexOf('"') >= 0 && endsInQuotes(lines, separator, false)) {
      text = joinQuoted(text, lines);
    }
    try {
      String[] fields = parser.parseLine(text);
      return fields == null ? new String[0] : fields;
    } catch (TextParsingException e) {
      throw new InputException(
          e.getColumnIndex() >= InputLimits.COLUMNS
              ? "there are more than " + InputLimits.COLUMNS + " fields, the limit. Use LIBSVM."
              : "a quoted field has a stray quote. Inside quotes, write a quote twice.",
          e);
    }
  }

  private String joinQuoted(String first, Lines lines) {
    StringBuilder text = new StringBuilder(first);
    int file = lines.file();
    do {
      if (text.length() > InputLimits.LINE_BYTES || !lines.advance() || lines.file() != file) {
        throw new InputException(
            "a quote opens here and is not closed. Close it, or if the file is truncated, copy it"
                + " again.");
      }
      text.append('\n').append(decode(lines));
    } while (endsInQuotes(lines, separator, true));
    return text.toString();
  }

  static String decode(Lines line) {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(line.bytes(), line.from(), line.to() - line.from());
      return StandardCharsets.UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw new InputException("the text is not UTF-8. Save the file as CSV UTF-8.", e);
    }
  }
}
