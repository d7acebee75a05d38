package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Flag;
import org.junit.jupiter.api.Test;

class FlagsTest {
  @Test
  void everySettingHasAFlagButThoseOfTheStages() {
    assertThat(Setting.values())
        .filteredOn(setting -> !Main.isOffered(setting))
        .containsExactly(Setting.DROP_CONSTANTS, Setting.RELIABILITY_WEIGHTS, Setting.MAX_ITER);
  }

  @Test
  void onlyMentionsAreSpelled() {
    InputException inner = new InputException("Column `l2` ($1) needs " + Setting.HASH_BITS + ".");
    InputException outer = new InputException(Setting.L2 + ": " + inner.getMessage());
    assertThat(Flag.spell(outer.getMessage()))
        .isEqualTo("--l2: Column `l2` ($1) needs --hash-bits.");
    assertThat(outer.toString()).endsWith(": `l2`: Column `l2` ($1) needs `hash-bits`.");
  }
}
