package dev.stillpoint;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.stillpoint";

  /** A package may use those before it, and none after it. */
  private static final List<String> ORDER =
      List.of(
          "",
          ".linalg",
          ".sampling",
          ".objective",
          ".parallel",
          ".parallel.worker",
          ".parallel.driver",
          ".parallel.question",
          ".problem",
          ".solver",
          ".solver.sgd",
          ".solver.batch",
          ".stationarity",
          ".features",
          ".model",
          ".metrics",
          ".spark",
          ".input",
          ".input.files",
          ".input.text",
          ".input.libsvm",
          ".input.cells",
          ".input.table",
          ".input.csv",
          ".input.sql",
          ".input.parquet",
          ".dataset",
          ".engine",
          ".scoring",
          ".options",
          ".training",
          ".run",
          ".report",
          ".stage",
          ".ml.param",
          ".ml",
          ".connect",
          ".cli.args",
          ".cli");

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(ArchitectureTest::hasMainSource)
          .importPackages(ROOT);

  @Test
  void everyPackageHasItsPlace() {
    classes().should().resideInAnyPackage(packages(0, ORDER.size())).check(MAIN);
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
          .check(MAIN);
    }
  }

  @Test
  void theMathematicsAndTheModelDoNotKnowSpark() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(0, ORDER.indexOf(".spark")))
        .or()
        .resideInAPackage(ROOT + ".report")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark..")
        .check(MAIN);
  }

  @Test
  void reportsSeeOnlyResults() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + ".report")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            ROOT + ".parallel",
            ROOT + ".input..",
            ROOT + ".dataset",
            ROOT + ".engine",
            ROOT + ".scoring")
        .check(MAIN);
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
