package dev.stillpoint.export;

import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Regular expressions that RE2, Java and PostgreSQL all read alike. */
final class Patterns {
  /** Any character. A dot would leave out line breaks, and each engine has its own. */
  static final String ANY = "[\\s\\S]";

  private Patterns() {}

  static String containing(String pattern) {
    return ANY + "*(?:" + pattern + ")" + ANY + "*";
  }

  /** The same test as a search, which may match anywhere in a text. */
  static String asSearch(String pattern) {
    String before = ANY + "*(?:";
    String after = ")" + ANY + "*";
    return pattern.startsWith(before) && pattern.endsWith(after)
        ? pattern.substring(before.length(), pattern.length() - after.length())
        : "^(" + pattern + ")$";
  }

  /** A class of the characters that pass a test. */
  static String characters(IntPredicate test) {
    BitSet members = new BitSet();
    IntStream.rangeClosed(1, Character.MAX_CODE_POINT).filter(test).forEach(members::set);
    return characters(members);
  }

  /** A class of some characters, of which there must be one. */
  static String characters(BitSet members) {
    StringBuilder set = new StringBuilder("[");
    for (int first = members.nextSetBit(1); first >= 0; ) {
      int last = members.nextClearBit(first) - 1;
      set.append(quote(first)).append(last > first + 1 ? "-" : "");
      set.append(last > first ? quote(last) : "");
      first = members.nextSetBit(last + 1);
    }
    return set.append(']').toString();
  }

  /** Any one of some texts. */
  static String oneOf(Stream<String> texts) {
    return texts
        .filter(text -> text.indexOf(0) < 0)
        .map(Patterns::quote)
        .collect(Collectors.joining("|"));
  }

  static String quote(String text) {
    return String.join("", text.codePoints().mapToObj(Patterns::quote).toList());
  }

  private static String quote(int c) {
    return ("\\.[]{}()*+-?^$|&".indexOf(c) >= 0 ? "\\" : "") + Character.toString(c);
  }
}
