package dev.stillpoint.cli;

import dev.stillpoint.Secrets;
import dev.stillpoint.cli.args.Flag;
import java.io.PrintStream;
import java.util.regex.Pattern;

/** Standard output for results, and standard error for notes under a status line. Thread-safe. */
final class Console {
  private static final String CLEAR_LINE = "\r\033[K";

  /** Labels and column names come from files, and must not drive the terminal. */
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n\t]]");

  private final PrintStream out;
  private final PrintStream err;
  private final int columns;
  private final Secrets secrets;
  private String status = "";
  private String last = "";

  /**
   * Creates a console.
   *
   * @param columns the width of the terminal that standard error is, or 0 if it is none
   */
  Console(PrintStream out, PrintStream err, int columns, Secrets secrets) {
    this.secrets = secrets;
    this.out = out;
    this.err = err;
    this.columns = columns;
  }

  /** What no note may show. */
  Secrets secrets() {
    return secrets;
  }

  int columns() {
    return columns;
  }

  /** Prints a line, or several, on standard output. */
  synchronized void result(String text) {
    status("");
    last = printable(secrets.hide(text));
    out.println(printable(text));
    out.flush();
  }

  /** Prints a line, or several, on standard error. */
  synchronized void note(String text) {
    last = printable(secrets.hide(text));
    err.print((status.isEmpty() ? "" : CLEAR_LINE) + last + "\n" + status);
    err.flush();
  }

  /** The last result or note. */
  synchronized String last() {
    return last;
  }

  /** Replaces the terminal's last line, which stays below the notes. Empty text removes it. */
  synchronized void status(String text) {
    if (columns > 0 && !text.equals(status)) {
      status = text;
      err.print(CLEAR_LINE + text);
      err.flush();
    }
  }

  private static String printable(String text) {
    return CONTROL.matcher(Flag.spell(text)).replaceAll("?");
  }
}
