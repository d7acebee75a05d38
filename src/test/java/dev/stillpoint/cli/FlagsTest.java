package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.OptionGroup;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FlagsTest {
  @Test
  void everyOptionIsASetting() {
    Stream<OptionGroup> groups =
        Stream.concat(
            Stream.of(CommonOptions.ALL),
            Main.COMMANDS.stream().flatMap(c -> c.options().stream()));
    assertThat(OptionGroup.flatten(groups.toList()).stream().map(Option::name).distinct())
        .containsExactlyInAnyOrderElementsOf(
            Arrays.stream(Setting.values()).map(Setting::key).toList());
  }

  @Test
  void onlyMentionsAreSpelled() {
    InputException inner = new InputException("Column `l2` ($1) needs " + Setting.HASH_BITS + ".");
    InputException outer = new InputException(Setting.L2 + ": " + inner.getMessage());
    assertThat(Flags.spell(outer.getMessage()))
        .isEqualTo("--l2: Column `l2` ($1) needs --hash-bits.");
    assertThat(outer.toString()).endsWith(": `l2`: Column `l2` ($1) needs `hash-bits`.");
  }
}
