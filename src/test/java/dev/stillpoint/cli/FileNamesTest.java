package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.TestSpark;
import dev.stillpoint.model.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every path of every command, with the characters that Hadoop takes for something else. */
class FileNamesTest {
  private static final Path PLAIN = Path.of("src/test/resources/inputs/tables/plain.csv");
  private static final String ODD = "at 10:30 [1] 5%20 #{a}";

  @TempDir Path folder;

  private static CliRun run(Object... arguments) {
    return CliRun.of(arguments).endsWith(0);
  }

  @Test
  void textIsAUrlOnlyIfASlashFollowsItsScheme() throws IOException {
    FileSystem local = FileSystem.getLocal(TestSpark.context().hadoopConfiguration());
    for (String name : List.of("export-10:30.csv", ODD, "a:b/c:d", "./a:b", "../a:b", "/a:b")) {
      assertThat(local.makeQualified(Locations.path(name)).toUri().getPath())
          .isEqualTo(Path.of(name).toAbsolutePath().normalize().toString());
    }
    assertThat(Locations.path("file:/a:b").toUri()).hasScheme("file").hasPath("/a:b");
    assertThat(Locations.path("s3a://b/a:b").toUri()).hasScheme("s3a").hasPath("/a:b");
  }

  @Test
  @Tag("slow")
  void oddNamesGiveTheResultsOfPlainOnes() throws IOException {
    Path home = Files.createDirectories(folder.resolve(ODD));
    Path parts = Files.createDirectories(home.resolve("parts " + ODD));
    Path data = Files.copy(PLAIN, parts.resolve(ODD + ".csv"));
    Path model = home.resolve("run " + ODD);
    Path reference = folder.resolve("reference");
    run("train", PLAIN, "--out", reference);
    run("train", data, "--validation", parts, "--out", model);
    assertThat(model.resolve("coefficients.csv"))
        .hasSameTextualContentAs(reference.resolve("coefficients.csv"));
    run("train", parts + "/*:30*", "--init", model, "--out", home.resolve("again " + ODD));

    Path expected = folder.resolve("expected.csv");
    Path scores = home.resolve("scores " + ODD + ".csv");
    run("predict", PLAIN, "--model", reference, "--out", expected);
    run("predict", data, "--model", model, "--out", scores);
    run("predict", parts + "/*.csv", "--model", model, "--out", scores, "--overwrite");
    assertThat(scores).hasSameTextualContentAs(expected);

    Path parquet = home.resolve("parquet " + ODD);
    run("predict", data, "--model", model, "--out", parquet, "--keep", "a,b,c,label");
    try (Stream<Path> files = Files.list(parquet)) {
      Path part = files.filter(file -> file.toString().endsWith(".parquet")).findAny().get();
      Files.move(part, parquet.resolve(ODD + ".parquet"));
    }
    for (Path again : List.of(parquet, parquet.resolve(ODD + ".parquet"))) {
      run("predict", again, "--model", model, "--out", scores, "--overwrite");
      assertThat(scores).hasSameTextualContentAs(expected);
    }
  }
}
