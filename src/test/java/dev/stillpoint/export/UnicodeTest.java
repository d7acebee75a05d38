package dev.stillpoint.export;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.model.features.Cells;
import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class UnicodeTest {
  @Test
  void aTextBeyondDoubtNeedsOnlyLowerCase() {
    Pattern doubt = Pattern.compile(Unicode.doubt(c -> true));
    Random random = new Random(0);
    int sure = 0;
    for (int c = 0x80; c < 0x20000; c++) {
      if (!Character.isDefined(c) || Character.getType(c) == Character.SURROGATE) {
        continue;
      }
      // Neighbours share a script, so they are the likeliest to join or to change places.
      String alone = Character.toString(c);
      String near = Character.toString(c - random.nextInt(30));
      for (String text :
          new String[] {alone + near, near + alone, Normalizer.normalize(alone, Form.NFD)}) {
        if (!doubt.matcher(text).find()) {
          sure++;
          assertThat(lowerCase(text.codePoints())).isEqualTo(Cells.caseless(text));
        }
      }
    }
    assertThat(sure).isGreaterThan(150_000);
  }

  private static String lowerCase(IntStream letters) {
    return letters
        .map(Character::toLowerCase)
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }
}
