package dev.stillpoint.export;

import dev.stillpoint.model.features.Cells;
import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Finds the texts for which {@link Cells#caseless} may do more than put each letter in lower case,
 * which is all that every target can.
 */
final class Unicode {
  /** A capital sigma that may end a word, where its lower case is another letter. */
  static final String FINAL_SIGMA = "[^ ]\u03A3(?:[^\u0388-\u03CE]|$)";

  private static final char DOTTED_I = '\u0130';
  private static final char KELVIN = '\u212A';

  /** Normal form KC changes nothing from here on. */
  private static final int END = 0x30000;

  /** The characters that it replaces, and the accents that it joins to the letter before. */
  private static final BitSet REPLACED = new BitSet();

  /** The marks that it sorts, where several stand together. */
  private static final BitSet MARKS = new BitSet();

  /** The first and the second parts of the vowels and syllables that it joins. */
  private static final BitSet FIRST = new BitSet();

  private static final BitSet SECOND = new BitSet();

  static {
    for (int c = 0x80; c < END; c++) {
      String alone = Character.toString(c);
      if (!Normalizer.isNormalized(alone, Form.NFKC)) {
        REPLACED.set(c);
      } else if (!Normalizer.isNormalized(alone, Form.NFD)) {
        noteParts(Normalizer.normalize(alone, Form.NFD));
      } else if (isMark(c)) {
        MARKS.set(c);
      }
    }
  }

  /** For a text whose dotted I has been spelled out. */
  static final String DOUBT_IN_ANY_TEXT = doubt(c -> true, false);

  private Unicode() {}

  /** Whether a character alone puts a text in doubt, where it could spell one of the values. */
  static boolean isDoubtful(int c) {
    return c == DOTTED_I || REPLACED.get(c);
  }

  private static void noteParts(String parts) {
    int last = parts.codePointBefore(parts.length());
    if (isMark(last)) {
      REPLACED.set(last);
    } else {
      String before = parts.substring(0, parts.length() - Character.charCount(last));
      FIRST.set(Normalizer.normalize(before, Form.NFC).codePointAt(0));
      SECOND.set(last);
    }
  }

  /** U+0345 has the highest combining class, so any other mark moves past it. */
  private static boolean isMark(int c) {
    return c == 0x345 || !Normalizer.isNormalized("\u0345" + Character.toString(c), Form.NFD);
  }

  /** A pattern to search for, if only the texts matter whose decomposed form is in an alphabet. */
  static String doubt(IntPredicate alphabet) {
    return doubt(alphabet, alphabet.test('\u0307'));
  }

  private static String doubt(IntPredicate alphabet, boolean dottedI) {
    BitSet replaced = within(REPLACED, alphabet);
    replaced.set(KELVIN); // The class must not be empty.
    joinRanges(replaced);
    replaced.set(DOTTED_I, dottedI);
    List<String> patterns = new ArrayList<>(List.of(Patterns.characters(replaced)));
    BitSet marks = within(MARKS, alphabet);
    if (!marks.isEmpty()) {
      patterns.add(Patterns.characters(marks) + "{2}");
    }
    BitSet first = within(FIRST, alphabet);
    BitSet second = within(SECOND, alphabet);
    if (!first.isEmpty() && !second.isEmpty()) {
      if (first.get(0xAC00, 0xD7A4).cardinality() > 0) {
        first.set(0xAC00, 0xD7A4); // One range for Hangul's syllables is shorter than 399.
      }
      patterns.add(Patterns.characters(first) + Patterns.characters(second));
    }
    if (alphabet.test('\u03C3')) {
      patterns.add(FINAL_SIGMA);
    }
    return String.join("|", patterns);
  }

  /** Shortens a class, by taking in what lies between its ranges where that is no usual letter. */
  private static void joinRanges(BitSet set) {
    for (int end = set.nextClearBit(set.nextSetBit(0)); end < set.length(); ) {
      int next = set.nextSetBit(end);
      if (IntStream.range(end, next).allMatch(c -> REPLACED.get(c) || !Character.isDefined(c))) {
        set.set(end, next);
      }
      end = set.nextClearBit(next);
    }
  }

  private static BitSet within(BitSet characters, IntPredicate alphabet) {
    BitSet within = new BitSet();
    characters.stream()
        .filter(c -> decomposed(Character.toString(c)).codePoints().allMatch(alphabet))
        .forEach(within::set);
    return within;
  }

  /** The letters and marks of a text's caseless form, with one sigma for both. */
  static String decomposed(String text) {
    return Normalizer.normalize(Cells.caseless(text), Form.NFKD).replace('\u03C2', '\u03C3');
  }
}
