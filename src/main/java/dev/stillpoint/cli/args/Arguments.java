package dev.stillpoint.cli.args;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgGroupSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/**
 * The arguments of one call.
 *
 * @param records the usage's defaults, with the flags and the configuration files filled in
 * @param given the settings that those set
 */
public record Arguments(String data, List<Options<?>> records, Set<Setting> given) {
  /**
   * Reads the words after a command's name.
   *
   * @param known whether any command offers a setting, so that a configuration file may hold it
   */
  public static Arguments parse(Usage usage, List<String> words, Predicate<Setting> known) {
    ParseResult typed = split(usage, words, argument -> null);
    refuseUnknownFlags(usage, typed.unmatched());
    ConfigFile file =
        new ConfigFile(
            List.of(typed.matchedOptionValue(Flag.spell(Setting.CONFIG.toString()), new String[0])),
            usage,
            known);
    CommandSpec spec = split(usage, words, file).commandSpec();
    String data = dataPath(usage, typed.unmatched());
    List<Options<?>> records = new ArrayList<>(usage.defaults());
    Set<Setting> given = EnumSet.noneOf(Setting.class);
    for (Flag flag : usage.flags()) {
      Object value = value(flag, spec.findOption(flag.name()).getValue(), file);
      if (value != null) {
        given.add(flag.setting());
        records.replaceAll(
            options ->
                options.holds(flag.setting()) ? options.with(flag.setting(), value) : options);
      } else if (flag.required()) {
        throw new InputException(flag.name() + " " + flag.label() + " is required.");
      }
    }
    return new Arguments(data, records, given);
  }

  /** The filled-in record of this type. */
  public <R extends Options<R>> R get(Class<R> type) {
    return records.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
  }

  public static String help(Usage usage) {
    CommandSpec spec = CommandSpec.create();
    for (Flags.Section section : usage.sections()) {
      ArgGroupSpec.Builder group =
          ArgGroupSpec.builder()
              .validate(false)
              .order(usage.sections().indexOf(section))
              .heading("%n" + section.heading() + ":%n");
      section
          .flags()
          .forEach(
              flag ->
                  group.addArg(
                      option(usage, flag)
                          .type(flag.label().isEmpty() ? Boolean.class : String.class)
                          .build()));
      spec.addArgGroup(group.build());
    }
    spec.usageMessage()
        .customSynopsis("stillpoint " + usage.name() + " " + usage.synopsis())
        .description(
            "",
            usage.purpose()
                + (usage.takesData()
                    ? "%nDATA is a file, a folder or a glob, on any Hadoop file system."
                    : ""))
        .footer("", "Example:", "  stillpoint " + usage.name() + " " + usage.example())
        .sortOptions(false)
        .width(100)
        .longOptionsMaxWidth(28);
    return new CommandLine(spec).setSeparator(" ").getUsageMessage(Help.Ansi.OFF).stripTrailing();
  }

  private static ParseResult split(
      Usage usage, List<String> words, IDefaultValueProvider defaults) {
    CommandSpec spec = CommandSpec.create().interpolateVariables(false);
    usage.flags().forEach(flag -> spec.addOption(option(usage, flag).build()));
    try {
      return new CommandLine(spec)
          .setDefaultValueProvider(defaults)
          .setExpandAtFiles(false)
          .setOverwrittenOptionsAllowed(true)
          .setUnmatchedArgumentsAllowed(true)
          .parseArgs(words.toArray(String[]::new));
    } catch (ParameterException e) {
      throw new InputException(e.getMessage() + ". See: stillpoint " + usage.name() + " --help", e);
    }
  }

  private static OptionSpec.Builder option(Usage usage, Flag flag) {
    OptionSpec.Builder option =
        OptionSpec.builder(flag.name())
            .order(usage.flags().indexOf(flag))
            .description(flag.help().replace("%", "%%") + (flag.required() ? " Required." : ""));
    if (flag.label()
        .isEmpty()) { // With no fallback, a switch would give the opposite of the file's value.
      return option.type(Boolean.class).fallbackValue("true");
    }
    return option
        .type(flag.setting().declaration().repeats() ? String[].class : String.class)
        .arity("1")
        .paramLabel(flag.label());
  }

  private static @Nullable Object value(Flag flag, @Nullable Object parsed, ConfigFile file) {
    Setting setting = flag.setting();
    List<String> typed = parsed instanceof String[] several ? List.of(several) : List.of();
    if (setting == Setting.CONF || setting == Setting.READ_OPTION) {
      // A flag sets one property, and the file's others stay in force.
      return Stream.concat(file.items(setting).stream(), typed.stream()).toList();
    } else if (setting.declaration().holdsCommas()) {
      return typed.isEmpty() ? file.items(setting) : typed;
    }
    return typed.isEmpty() ? parsed : String.join(",", typed);
  }

  private static void refuseUnknownFlags(Usage usage, List<String> loose) {
    for (String word : loose) {
      if (word.startsWith("-")) {
        String typed = word.replaceFirst("=.*", "");
        String nearest =
            OptionText.nearest(
                typed.replaceFirst("^-*", "--"), usage.flags().stream().map(Flag::name).toList());
        throw new InputException(
            "%s has no option %s. Did you mean %s?".formatted(usage.name(), typed, nearest));
      }
    }
  }

  private static String dataPath(Usage usage, List<String> loose) {
    if (!usage.takesData() && !loose.isEmpty()) {
      throw new InputException(
          "%1$s reads no data, but '%2$s' was given. Usage: stillpoint %1$s %3$s"
              .formatted(usage.name(), loose.get(0), usage.synopsis()));
    } else if (!usage.takesData()) {
      return "";
    } else if (loose.isEmpty() || loose.get(0).isBlank()) {
      throw new InputException(
          "DATA is missing. Usage: stillpoint %s %s".formatted(usage.name(), usage.synopsis()));
    } else if (loose.size() > 1) {
      throw new InputException(
          "There is one DATA, but both '%s' and '%s' were given. For several files, name their folder or put a glob in quotes."
              .formatted(loose.get(0), loose.get(1)));
    }
    return loose.get(0);
  }
}
