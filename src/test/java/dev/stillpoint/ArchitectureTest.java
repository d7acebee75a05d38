package dev.stillpoint;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.stillpoint";
  private static final Path SOURCE = Path.of("src/main/java/dev/stillpoint");

  /** A package may use those before it, and none after it. */
  private static final List<String> ORDER =
      List.of(
          "",
          ".math.linalg",
          ".math.sampling",
          ".math.objective",
          ".model.features",
          ".model",
          ".model.metrics",
          ".export",
          ".rounds",
          ".rounds.worker",
          ".rounds.driver",
          ".rounds.question",
          ".optim.problem",
          ".optim.solver",
          ".optim.sgd",
          ".optim.batch",
          ".optim.path",
          ".stats.stationarity",
          ".stats.inference",
          ".stats.folds",
          ".stats.penalty",
          ".cluster.spark",
          ".cluster.allreduce",
          ".cluster.engine",
          ".data.input",
          ".data.rows",
          ".data.files",
          ".data.text",
          ".data.libsvm",
          ".data.cells",
          ".data.table",
          ".data.csv",
          ".data.sql",
          ".data.parquet",
          ".data.dataset",
          ".data.scoring",
          ".run.options",
          ".run.training",
          ".run.tuning",
          ".run.migration",
          ".run.folder",
          ".run.report",
          ".run",
          ".ml.stage",
          ".ml.param",
          ".ml",
          ".mllib",
          ".connect",
          ".cli.args",
          ".cli");

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ArchitectureTest::hasMainSource)
          .importPackages(ROOT);

  @Test
  void everyPackageHasItsPlace() {
    classes()
        .that()
        .doNotHaveSimpleName("package-info")
        .should()
        .resideInAnyPackage(packages(0, ORDER.size()))
        .check(MAIN);
  }

  @Test
  void theTopLevelShowsTheDesign() {
    assertThat(ORDER.stream().skip(1).map(name -> name.split("\\.")[1]).distinct())
        .containsExactly(
            "math", "model", "export", "rounds", "optim", "stats", "cluster", "data", "run", "ml",
            "mllib", "connect", "cli");
  }

  @Test
  void importsPointUpTheList() {
    for (int i = 0; i < ORDER.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage(ROOT + ORDER.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(i + 1, ORDER.size()))
          .allowEmptyShould(true)
          .check(MAIN);
    }
  }

  @Test
  void theMathematicsAndTheModelDoNotKnowSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(0, ORDER.indexOf(".cluster.spark")))
        .or()
        .resideInAPackage(ROOT + ".run.report")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark..")
        .check(MAIN);
  }

  /** Spark's own calls would fail under Kryo, or wait without a limit. */
  @Test
  void valuesTravelOnlyThroughTheWrappersOfSpark() {
    String travelling =
        "collect.*|take.*|first|(tree)?([rR]educe|[aA]ggregate)|fold|persist|cache|broadcast|parallelize.*";
    var ofSpark = nameMatching("org\\.apache\\.spark\\.(api\\.java\\..*|rdd\\..*|SparkContext)");
    noClasses()
        .that()
        .haveNameNotMatching(ROOT + "\\.cluster\\.spark\\.(Rdds|Cache|Shared)(\\$.*)?")
        .should()
        .accessTargetWhere(targetOwner(ofSpark).and(target(nameMatching(travelling))))
        .check(MAIN);
  }

  @Test
  void reportsSeeOnlyResults() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".run.report")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ROOT + ".rounds", ROOT + ".cluster..", ROOT + ".data..")
        .check(MAIN);
  }

  /**
   * Takes away the files that use no other, and those that no other uses, until only cycles are
   * left.
   */
  @Test
  void theFilesFormNoCycle() {
    Map<String, Set<String>> uses = new TreeMap<>();
    for (JavaClass type : MAIN) {
      Set<String> used = uses.computeIfAbsent(fileOf(type), file -> new TreeSet<>());
      type.getDirectDependenciesFromSelf().forEach(use -> used.add(fileOf(use.getTargetClass())));
      used.remove(fileOf(type));
    }
    assertThat(uses.get(ROOT + ".cli.Main")).contains(ROOT + ".cli.TrainCommand");
    do {
      uses.values().forEach(used -> used.retainAll(uses.keySet()));
    } while (uses.values().removeIf(Set::isEmpty)
        || uses.keySet()
            .retainAll(uses.values().stream().flatMap(Set::stream).collect(Collectors.toSet())));
    assertThat(uses).isEmpty();
  }

  private static String fileOf(JavaClass type) {
    return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
  }

  @Test
  void onlyTheCommandLineSpellsAFlag() throws IOException {
    Pattern flag =
        Pattern.compile(
            Stream.of(Setting.values())
                .map(Setting::key)
                .collect(Collectors.joining("|", "(?<!spark-submit )--(", ")\\b")));
    List<String> found = new ArrayList<>();
    for (Path file : sources()) {
      if (!file.startsWith(SOURCE.resolve("cli"))) {
        flag.matcher(Files.readString(file))
            .results()
            .forEach(match -> found.add(SOURCE.relativize(file) + ": " + match.group()));
      }
    }
    assertThat(found).isEmpty();
  }

  @Test
  void noTwoFilesShareAName() throws IOException {
    assertThat(sources()).extracting(Path::getFileName).doesNotHaveDuplicates();
  }

  private static List<Path> sources() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCE)) {
      return files
          .filter(file -> file.getFileName().toString().matches("[A-Z]\\w*\\.java"))
          .toList();
    }
  }

  private static boolean hasMainSource(Location compiled) {
    String source =
        compiled.asURI().toString().replaceFirst(".*/(dev/stillpoint/[^$.]+).*", "$1.java");
    return Files.exists(Path.of("src/main/java", source));
  }

  private static String[] packages(int from, int to) {
    return ORDER.subList(from, to).stream().map(name -> ROOT + name).toArray(String[]::new);
  }
}
