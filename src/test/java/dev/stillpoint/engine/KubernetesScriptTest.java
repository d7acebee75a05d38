package dev.stillpoint.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** submit-scripts/kubernetes.sh, with stand-ins for spark-submit, which gives 0, and kubectl. */
class KubernetesScriptTest {
  @ParameterizedTest
  @CsvSource({"0, 0, last words", "4, 4, last words", "137, 137, last words", "'', 1, is gone"})
  void endsAsTheDriversPodDid(String podStatus, int status, String message, @TempDir Path home)
      throws Exception {
    Path bin = Files.createDirectory(home.resolve("bin"));
    write(
        bin,
        "spark-submit",
        "[[ $* =~ pod.name=([^ ]+) ]] && touch \"$SPARK_HOME/${BASH_REMATCH[1]}\"");
    write(
        bin,
        "kubectl",
        """
        [[ $* == '--server https://127.0.0.1:1 --namespace team '* ]] || exit 1
        [[ $5 == get && -f $SPARK_HOME/$7 ]] && printf '%s'
        [[ $5 == logs && -f $SPARK_HOME/$6 ]] && echo last words
        exit 0
        """
            .formatted(podStatus));
    Submission run =
        new SparkHome(home, home)
            .start(
                List.of("submit-scripts/kubernetes.sh", "k8s://127.0.0.1:1", "image", "data"),
                Map.of("NAMESPACE", "team", "PATH", bin + ":" + System.getenv("PATH")));
    assertThat(run.endsWith(status)).contains(message);
  }

  private static void write(Path bin, String name, String body) throws IOException {
    Path script = Files.writeString(bin.resolve(name), "#!/usr/bin/env bash\n" + body);
    assertThat(script.toFile().setExecutable(true)).isTrue();
  }
}
