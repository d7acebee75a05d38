package dev.stillpoint.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretsTest {
  private static final String PASSWORD = "hunter2x";
  private static final Path DATA = Path.of("examples/quickstart.libsvm").toAbsolutePath();
  @TempDir Path temp;

  private static String url(Object path) {
    return RemoteStore.url("me:" + PASSWORD + "@host", path);
  }

  private static void assertHidden(CliRun run) {
    assertThat(run.out() + run.err()).doesNotContain(PASSWORD);
  }

  @ParameterizedTest
  @CsvSource({
    "s3a://key:se/cr@et@bucket/a, s3a://***@bucket/a",
    "https://token@host/a, https://***@host/a",
    "https://host/a.csv?sig=abc&se=1, https://host/a.csv?***",
    "jdbc:h2:mem:shop;USER=me;PASSWORD=abc, jdbc:h2:mem:shop;***",
    "jdbc:db2://host:50000/shop:password=abc;, jdbc:db2://host:50000/shop:***",
    "'jdbc:teradata://host/USER=me,PASSWORD=abc', jdbc:teradata://host/***",
    "jdbc:oracle:thin:me/abc@//host:1521/shop, jdbc:oracle:thin:***@//host:1521/shop",
    "jdbc:oracle:thin:@//host:1521/shop,",
    "jdbc:postgresql://host:5432/shop,",
    "abfss://container@account.dfs.core.windows.net/a,",
    "hdfs://host:8020/a@b/part-?.csv,",
    "runs/me@home,"
  })
  void hidesOnlyWhatIsSecretInAUrl(String url, String shown) {
    assertThat(Secrets.hideInUrl(url)).isEqualTo(shown == null ? url : shown);
  }

  @Test
  void aPropertyMayHoldASecretInItsValue() {
    assertThat(Secrets.hideInProperty("jaas.config=Login required user=me password=abc;"))
        .isEqualTo("jaas.config=***");
    assertThat(Secrets.hideInProperty("query=select tokens from t where a=1")).endsWith("a=1");
  }

  @Test
  void noResultHoldsThePasswordOfAPath() throws IOException {
    assertHidden(CliRun.of("train", url(DATA), "--out", url(temp + "/first")).endsWith(0));
    List<Object> second =
        List.of(
            "train",
            url(DATA),
            "--validation",
            url(DATA),
            "--init",
            url(temp + "/first"),
            "--out",
            url(temp + "/second"),
            "--json");
    assertHidden(CliRun.of(second).endsWith(0));
    assertHidden(
        CliRun.of(
                "predict",
                url(DATA),
                "--model",
                url(temp + "/first"),
                "--out",
                url(temp + "/p.csv"))
            .endsWith(0));
    try (Stream<Path> files = Files.walk(temp)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).as("%s", file).doesNotContain(PASSWORD);
      }
    }
    List<String> newPassword =
        second.stream().map(word -> word.toString().replace(PASSWORD, "other")).toList();
    assertThat(CliRun.of(newPassword).endsWith(0).err()).contains("already finished");
  }

  @Test
  void noMessageHoldsASecret() throws IOException {
    Path bad = Files.writeString(temp.resolve("bad.libsvm"), "1 1:1\n0 1:x\n");
    Path config =
        Files.writeString(
            temp.resolve("a.conf"), "conf { spark.authenticate.secret = a:" + PASSWORD + " }");
    for (List<?> words :
        List.of(
            List.of(url(temp + "/absent")),
            List.of(url(bad), "--verbose"),
            List.of("unknown://me:" + PASSWORD + "@host/a"),
            List.of(DATA, "--config", config),
            List.of(DATA, "--cnof", "spark.authenticate.secret=" + PASSWORD))) {
      CliRun run = CliRun.of("train", words, "--out", temp.resolve("out"));
      assertThat(run.status()).as(run.err()).isEqualTo(2);
      assertHidden(run);
    }
  }
}
