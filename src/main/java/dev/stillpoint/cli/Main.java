package dev.stillpoint.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Secrets;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Arguments;
import dev.stillpoint.cli.args.GeneralOptions;
import dev.stillpoint.cluster.spark.Compilation;
import dev.stillpoint.run.folder.RunSummary;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.function.Consumer;

/** The entry point: {@code stillpoint COMMAND DATA [options]}. */
public final class Main {
  static final List<Command> COMMANDS =
      List.of(
          new TrainCommand(),
          new TuneCommand(),
          new StudyCommand(),
          new PlanCommand(),
          new PredictCommand(),
          new EvaluateCommand(),
          new ExportCommand());

  private Main() {}

  public static void main(String[] args) {
    // The launcher filters descriptor 2 for the JVM's notices, and passes the real one as 0.
    boolean launched = Boolean.getBoolean("stillpoint.errorsOnStdin");
    PrintStream err = utf8(launched ? FileDescriptor.in : FileDescriptor.err);
    Secrets secrets = new Secrets();
    System.setErr(Logging.hiding(secrets, err));
    int columns = Integer.getInteger("stillpoint.columns", onTerminal() ? 80 : 0);
    Console console = new Console(utf8(FileDescriptor.out), err, columns, secrets);
    Consumer<Boolean> prepare =
        verbose -> {
          Compilation.begin();
          Logging.configure(verbose);
          SuddenEndings.watch(console);
        };
    int status = run(List.of(args), console, prepare);
    // Spark's application master sets this where it runs the driver.
    if (status != ExitStatus.DONE && System.getProperty("spark.yarn.app.id") != null) {
      YarnEnding.report(status, console);
    }
    // YARN takes any call of exit from a driver for a failure.
    if (status != ExitStatus.DONE || launched) {
      System.exit(status);
    }
  }

  /** Runs a command line in this JVM, on its Spark context if it has one. Returns the status. */
  public static int run(PrintStream out, PrintStream err, String... args) {
    return run(List.of(args), new Console(out, err, 0, new Secrets()), verbose -> {});
  }

  private static int run(List<String> words, Console console, Consumer<Boolean> prepare) {
    boolean verbose = false;
    words.forEach(console.secrets()::learn);
    try {
      if (answeredAtOnce(words, console)) {
        return words.isEmpty() ? ExitStatus.BAD_INPUT : ExitStatus.DONE;
      }
      Command command = command(words.get(0));
      Arguments arguments =
          Arguments.parse(command.usage(), words.subList(1, words.size()), Main::isOffered);
      verbose = arguments.get(GeneralOptions.class).verbose();
      prepare.accept(verbose);
      try (Invocation call = new Invocation(command.usage(), arguments, console)) {
        return command.run(call);
      }
    } catch (Exception | Error failure) { // Scala throws checked exceptions without declaring them.
      return Failures.report(failure, verbose, console);
    }
  }

  static boolean isOffered(Setting setting) {
    return COMMANDS.stream().anyMatch(command -> command.usage().offers(setting));
  }

  /** Prints the help or the version, if that is what was asked for. */
  private static boolean answeredAtOnce(List<String> words, Console console) {
    List<String> asking = List.of("--help", "-h");
    if (words.isEmpty()) {
      console.note(overview());
    } else if (words.get(0).equals("--version")) {
      console.result("Stillpoint " + RunSummary.VERSION);
    } else if (words.get(0).equals("help") || asking.contains(words.get(0))) {
      console.result(words.size() == 1 ? overview() : help(words.get(1)));
    } else if (words.stream().anyMatch(asking::contains)) {
      console.result(help(words.get(0)));
    } else {
      return false;
    }
    return true;
  }

  private static String help(String command) {
    return Arguments.help(command(command).usage());
  }

  private static Command command(String name) {
    List<String> names = COMMANDS.stream().map(command -> command.usage().name()).toList();
    if (!names.contains(name)) {
      throw new InputException(
          "There is no command '%s'. Did you mean %s? The commands are %s."
              .formatted(name, OptionText.nearest(name, names), String.join(", ", names)));
    }
    return COMMANDS.get(names.indexOf(name));
  }

  private static String overview() {
    StringBuilder text = new StringBuilder("Usage: stillpoint COMMAND DATA [options]\n\n");
    COMMANDS.forEach(
        command ->
            text.append(
                "  %-9s %s\n".formatted(command.usage().name(), command.usage().purpose())));
    return text + "\nFor a command's options and an example: stillpoint COMMAND --help";
  }

  /** Only Java 22 to 24 have a console where there is no terminal. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean onTerminal() {
    int java = Runtime.version().feature();
    return (java < 22 || java > 24) && System.console() != null;
  }

  private static PrintStream utf8(FileDescriptor descriptor) {
    return new PrintStream(new FileOutputStream(descriptor), true, UTF_8);
  }
}
