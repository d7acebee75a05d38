package dev.stillpoint.data.rows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.data.rows.Irregularities.Kind;
import org.junit.jupiter.api.Test;

class IrregularitiesTest {
  @Test
  void aWarningHasTheTotalAndTheFirstExample() {
    Irregularities first = new Irregularities();
    first.count(Kind.UNKNOWN_VALUE, 0, () -> "");
    first.count(Kind.FILLED_GAP, 2, () -> "'a'");
    Irregularities later = new Irregularities();
    later.count(Kind.FILLED_GAP, 1, () -> "'b'");
    later.countUnseenPair();
    first.merge(later);
    assertThat(first.warnings())
        .containsExactly(
            "scored 1 unseen pair in crosses as zero.",
            "filled 3 missing values with the training mean. The first is in column 'a'.");
  }
}
