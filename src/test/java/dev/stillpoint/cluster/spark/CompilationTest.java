package dev.stillpoint.cluster.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CompilationTest {
  @Test
  void theJvmTakesTheDirectives() {
    assertThat(Compilation.direct()).contains("3 compiler directives added");
  }
}
