package dev.stillpoint;

import static dev.stillpoint.ml.param.ParamsGenerator.needsMethods;
import static dev.stillpoint.ml.param.ParamsGenerator.typeOf;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.Declaration.Topic;
import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.cli.args.Flags;
import dev.stillpoint.cli.args.GeneralOptions;
import dev.stillpoint.ml.param.StageParam;
import dev.stillpoint.run.folder.FolderOptions;
import dev.stillpoint.run.options.TrainOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.WordUtils;
import org.apache.spark.ml.linalg.Matrix;
import org.apache.spark.ml.linalg.Vector;
import org.jspecify.annotations.Nullable;

/** The texts of the files that follow from {@link Setting} and {@link StageParam}. */
final class GeneratedFiles {
  static final String COMMAND = "mvn test -Dtest=GeneratedFilesTest -Dregenerate";

  /** A type as Python's hint, and as PySpark's converter. */
  private record Spelling(String hint, String converter) {}

  private static final Map<Class<?>, Spelling> SPELLINGS =
      Map.of(
          boolean.class, new Spelling("bool", "toBoolean"),
          int.class, new Spelling("int", "toInt"),
          long.class, new Spelling("int", "toInt"),
          double.class, new Spelling("float", "toFloat"),
          String.class, new Spelling("str", "toString"),
          int[].class, new Spelling("list[int]", "toListInt"),
          double[].class, new Spelling("list[float]", "toListFloat"),
          String[].class, new Spelling("list[str]", "toListString"),
          Vector.class, new Spelling("Vector", "toVector"),
          Matrix.class, new Spelling("Matrix", "toMatrix"));

  private GeneratedFiles() {}

  static Map<Path, String> all() throws IOException {
    Path manual = Path.of("docs/command-line.md");
    return Map.of(
        Path.of("python/src/stillpoint/generated.py"),
        python(),
        Path.of("conf/defaults.conf"),
        defaults(),
        manual,
        OptionTables.filledIn(Files.readString(manual)));
  }

  private static String python() {
    StringBuilder text =
        new StringBuilder(
            """
            # Generated from Setting and StageParam by: %s
            # ruff: noqa: E501
            # fmt: off
            \"""The parameters of Java's stages.\"""

            from pyspark.ml.linalg import Matrix, Vector
            from pyspark.ml.param import TypeConverters
            from pyspark.ml.param.shared import HasWeightCol

            from stillpoint.parameter import Parameter, Parameters, accessors
            """
                .formatted(COMMAND));
    for (Stages stages : Stages.values()) {
      String base =
          switch (stages) {
            case ALL -> "Parameters, HasWeightCol";
            case COLUMNS -> "Parameters";
            default -> typeOf(Stages.ALL);
          };
      text.append("\n\nclass %s(%s):\n".formatted(typeOf(stages), base))
          .append(
              StageParam.declaredFor(stages).values().stream()
                  .map(GeneratedFiles::pythonLines)
                  .collect(Collectors.joining("\n")));
    }
    return text
        + "\n\n#: For an option of the command, the parameter or the method() of the stages.\n"
        + table("COUNTERPARTS", GeneratedFiles::counterpart)
        + "\n#: Why some stages, or all, have none.\n"
        + table("REASONS", setting -> setting.declaration().reason());
  }

  private static @Nullable String counterpart(Setting setting) {
    String name = StringUtils.substringBefore(setting.paramName(), '=');
    if (setting.declaration().method() != null) {
      return setting.declaration().method() + "()";
    }
    return Stream.of(Stages.values()).anyMatch(one -> StageParam.declaredFor(one).containsKey(name))
            || setting == Setting.LABEL
        ? setting.paramName()
        : null;
  }

  private static String table(String name, Function<Setting, @Nullable String> entry) {
    return Stream.of(Setting.values())
        .filter(one -> one.declaration().topic() != Topic.MLLIB && entry.apply(one) != null)
        .map(one -> "    %s: %s,\n".formatted(literal(one.key()), literal(entry.apply(one))))
        .collect(Collectors.joining("", name + " = {\n", "}\n"));
  }

  private static String pythonLines(StageParam param) {
    String declared =
        "    %s: Parameter[%s] = Parameter(TypeConverters.%s, %s, %s)\n"
            .formatted(
                param.name(),
                spelling(param).hint(),
                spelling(param).converter(),
                literal(param.doc()),
                literal(param.defaultValue()));
    String methods =
        "    get%1$s, set%1$s = accessors(%2$s)\n"
            .formatted(StringUtils.capitalize(param.name()), param.name());
    return needsMethods(param) ? declared + methods : declared;
  }

  private static String literal(@Nullable Object value) {
    if (value instanceof String text) {
      return '"' + StringEscapeUtils.escapeJava(text) + '"';
    }
    return value == null ? "None" : StringUtils.capitalize(value.toString());
  }

  private static String defaults() {
    StringBuilder text =
        new StringBuilder(
            """
            # Every option of train, with its default. Copy this file, change what you need, and pass it with
            # --config FILE; flags win over it. A key is an option's name without the dashes, and the other
            # commands read the same keys. Where a line is commented out, the option is unset or its default
            # follows from the data. A value that holds ':' or '=' needs double quotes.
            # Generated from Setting by: %s
            """
                .formatted(COMMAND));
    List<Flags.Section> sections = new ArrayList<>(Flags.TRAIN);
    sections.add(Flags.GENERAL);
    for (Flags.Section section : sections) {
      text.append("\n## ").append(section.heading()).append("\n");
      section.flags().stream()
          .map(Flag::setting)
          .filter(setting -> setting != Setting.CONFIG)
          .forEach(setting -> text.append(entry(setting)));
    }
    return text.toString();
  }

  private static String entry(Setting setting) {
    Declaration declared = setting.declaration();
    String help = WordUtils.wrap(Setting.spell(setting.help(), Setting::key), 98, "\n# ", false);
    boolean off = declared.type() == boolean.class && isFalseByDefault(setting);
    String value = off ? "false" : declared.defaultValue();
    String line = value == null ? "# %s = " + placeholder(declared) : "%s = " + value;
    return "\n# " + help + "\n" + line.formatted(setting.key()) + "\n";
  }

  /** Other switches start unset, and false would be a choice. */
  private static boolean isFalseByDefault(Setting setting) {
    return Stream.of(FolderOptions.DEFAULTS, TrainOptions.DEFAULTS, GeneralOptions.DEFAULTS)
        .anyMatch(options -> options.settings().containsKey(setting));
  }

  private static String placeholder(Declaration declared) {
    String label = declared.label();
    if (label.matches(".*[=:].*")) {
      label = '"' + label + '"';
    }
    return label.isEmpty() ? "true" : declared.type().isArray() ? "[" + label + "]" : label;
  }

  private static Spelling spelling(StageParam param) {
    return Objects.requireNonNull(SPELLINGS.get(param.type()));
  }
}
