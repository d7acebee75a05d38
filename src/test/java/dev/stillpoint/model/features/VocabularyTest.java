package dev.stillpoint.model.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;

class VocabularyTest {
  @Test
  void itNumbersTextsAsAMapDoesAlsoAfterAJourney() {
    Random random = new Random(1);
    Map<String, Integer> expected = new LinkedHashMap<>();
    Vocabulary words = new Vocabulary();
    for (int i = 0; i < 5000; i++) {
      String text =
          List.of("é\0", "abc", "\u0100").get(random.nextInt(3)).repeat(random.nextInt(5))
              + ""
              + random.nextInt(1000);
      text = i % 100 == 0 ? "" : text;
      expected.putIfAbsent(text, expected.size());
      words = i % 1000 == 0 ? SerializationUtils.clone(words) : words;
      assertThat(words.place(text)).isEqualTo(expected.get(text));
    }
    Vocabulary fixed = Vocabulary.copyOf(words);

    assertThat(List.copyOf(fixed)).isEqualTo(List.copyOf(expected.keySet()));
    expected.forEach((text, place) -> assertThat(fixed.indexOf(text)).isEqualTo(place));
    assertThat(fixed.indexOf("1000")).isEqualTo(-1);
    assertThatThrownBy(() -> fixed.place("1000")).isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void itSortsAsStringsDo() {
    Random random = new Random(1);
    Vocabulary words = new Vocabulary();
    List<String> letters = List.of("a", "b", "\0", "\uffff", "é", "same start ".repeat(20));
    for (int i = 0; i < 5000; i++) {
      words.place(
          random
              .ints(random.nextInt(7), 0, letters.size())
              .mapToObj(letters::get)
              .collect(Collectors.joining()));
    }
    assertThat(List.copyOf(words.sorted(place -> place % 3 > 0)))
        .isEqualTo(
            IntStream.range(0, words.size())
                .filter(place -> place % 3 > 0)
                .mapToObj(words::get)
                .sorted()
                .toList());
  }
}
