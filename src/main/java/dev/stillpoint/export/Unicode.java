package dev.stillpoint.export;

import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.BitSet;

/** What a target would need Unicode's tables for. */
final class Unicode {
  /**
   * The characters that normal form KC may replace, move, or join to the one before; and the dotted
   * I, whose lower case is two characters.
   */
  static final BitSet CHANGING = changing();

  private Unicode() {}

  private static BitSet changing() {
    BitSet changing = new BitSet();
    changing.set('\u0130');
    for (int c = 0x80; c < 0x30000; c++) {
      String alone = Character.toString(c);
      if (!Normalizer.isNormalized(alone, Form.NFKC)) {
        changing.set(c);
      } else if (!Normalizer.isNormalized(alone, Form.NFD)) {
        Normalizer.normalize(alone, Form.NFD).codePoints().skip(1).forEach(changing::set);
      } else if (!Normalizer.isNormalized("\u0345" + alone, Form.NFD)) {
        changing.set(c); // U+0345 has the highest combining class, so any other mark moves past it.
      }
    }
    return changing;
  }
}
