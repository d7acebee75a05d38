package dev.stillpoint.cli;

import dev.stillpoint.InputException;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.OptionGroup;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Values;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgGroupSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** Reads a command's arguments, and writes its help. */
final class Arguments {
  private final Command command;
  private final List<OptionGroup> groups;
  private final List<Option<?>> known;

  /** DATA, and the options from the flags and the configuration file. */
  record Parsed(String data, Options options) {}

  Arguments(Command command) {
    this.command = command;
    groups = new ArrayList<>(command.options());
    groups.add(CommonOptions.ALL);
    known = OptionGroup.flatten(groups);
  }

  Parsed parse(List<String> words) {
    ParseResult result = split(words);
    refuseUnknownFlags(result.unmatched());
    OptionSpec files = result.matchedOption(Flags.of(CommonOptions.CONFIG.name()));
    Options options =
        files == null ? Options.NONE : ConfigFile.read(files.originalStringValues(), known);
    for (Option<?> option : known) {
      OptionSpec matched = result.matchedOption(Flags.of(option.name()));
      if (matched != null) {
        options = options.with(option, text(option, matched, options));
      }
    }
    return new Parsed(dataPath(result.unmatched()), options);
  }

  String help() {
    CommandSpec spec = CommandSpec.create();
    for (int g = 0; g < groups.size(); g++) {
      ArgGroupSpec.Builder section =
          ArgGroupSpec.builder()
              .validate(false)
              .order(g)
              .heading("%n" + groups.get(g).heading() + ":%n");
      groups.get(g).options().forEach(option -> section.addArg(describe(option)));
      spec.addArgGroup(section.build());
    }
    spec.usageMessage()
        .customSynopsis("stillpoint " + command.name() + " " + command.synopsis())
        .description(
            "", command.purpose(), "DATA is a file, a folder or a glob, on any Hadoop file system.")
        .footer("", "Example:", "  stillpoint " + command.name() + " " + command.example())
        .sortOptions(false)
        .width(100)
        .longOptionsMaxWidth(28);
    return new CommandLine(spec).setSeparator(" ").getUsageMessage(Help.Ansi.OFF);
  }

  private ParseResult split(List<String> words) {
    CommandSpec spec = CommandSpec.create();
    known.forEach(option -> spec.addOption(describe(option)));
    try {
      return new CommandLine(spec)
          .setExpandAtFiles(false)
          .setOverwrittenOptionsAllowed(true)
          .setUnmatchedArgumentsAllowed(true)
          .parseArgs(words.toArray(String[]::new));
    } catch (ParameterException e) {
      throw new InputException(e.getMessage() + ". " + seeHelp(), e);
    }
  }

  private OptionSpec describe(Option<?> option) {
    OptionSpec.Builder builder =
        OptionSpec.builder(Flags.of(option.name())).order(known.indexOf(option));
    String help = Flags.spell(option.help());
    if (option.isFlag()) {
      builder.type(boolean.class);
    } else {
      builder.type(String.class).paramLabel(option.label());
      help += option.fallback() == null ? "" : " Default: " + option.fallback() + ".";
    }
    return builder.description(help.replace("%", "%%")).build();
  }

  /** The last mention counts, unless the option is repeatable. */
  private static String text(Option<?> option, OptionSpec matched, Options fromFile) {
    if (option.isFlag()) {
      return String.valueOf(matched.<Boolean>getValue());
    }
    List<String> mentions = matched.originalStringValues();
    if (option.equals(CommonOptions.CONF)) {
      // A property's value may hold commas, and the file's other properties stay in force.
      List<String> properties =
          new ArrayList<>(fromFile.find(CommonOptions.CONF).orElse(List.of()));
      properties.addAll(mentions);
      return Values.text(properties);
    }
    return option.repeatable() ? String.join(",", mentions) : mentions.get(mentions.size() - 1);
  }

  private void refuseUnknownFlags(List<String> loose) {
    for (String word : loose) {
      if (word.startsWith("-")) {
        String typed = word.replaceFirst("=.*", "");
        String nearest =
            Values.nearest(
                typed.replaceFirst("^-+", ""), known.stream().map(Option::name).toList());
        throw new InputException(
            "%s has no option %s. Did you mean --%s?".formatted(command.name(), typed, nearest));
      }
    }
  }

  private String dataPath(List<String> loose) {
    if (loose.isEmpty() || loose.get(0).isBlank()) {
      throw new InputException(
          "DATA is missing. Usage: stillpoint %s %s".formatted(command.name(), command.synopsis()));
    }
    if (loose.size() > 1) {
      throw new InputException(
          "There is one DATA, but both '%s' and '%s' were given. For several files, name their folder or put a glob in quotes."
              .formatted(loose.get(0), loose.get(1)));
    }
    return loose.get(0);
  }

  private String seeHelp() {
    return "See: stillpoint " + command.name() + " --help";
  }
}
