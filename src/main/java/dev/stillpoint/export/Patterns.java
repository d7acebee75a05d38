package dev.stillpoint.export;

import java.util.function.IntPredicate;

/** Regular expressions that RE2, Java and PostgreSQL all read alike. */
final class Patterns {
  /** Any character. A dot would leave out line breaks, and each engine has its own. */
  static final String ANY = "(?:[^a]|a)";

  private Patterns() {}

  static String containing(String pattern) {
    return ANY + "*(?:" + pattern + ")" + ANY + "*";
  }

  /** A class of the characters that pass a test, of which there must be one. */
  static String characters(IntPredicate test) {
    StringBuilder set = new StringBuilder("[");
    for (int c = 1; c <= Character.MAX_CODE_POINT; c++) {
      if (test.test(c)) {
        int first = c;
        while (c < Character.MAX_CODE_POINT && test.test(c + 1)) {
          c++;
        }
        set.append(quote(first)).append(c > first + 1 ? "-" : "").append(c > first ? quote(c) : "");
      }
    }
    return set.append(']').toString();
  }

  static String quote(String text) {
    return String.join("", text.codePoints().mapToObj(Patterns::quote).toList());
  }

  private static String quote(int c) {
    return ("\\.[]{}()*+-?^$|&".indexOf(c) >= 0 ? "\\" : "") + Character.toString(c);
  }
}
