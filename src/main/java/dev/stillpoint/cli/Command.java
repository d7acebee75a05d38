package dev.stillpoint.cli;

import dev.stillpoint.training.OptionGroup;
import java.io.IOException;
import java.util.List;

/** One of the program's commands. Each takes a DATA path, and is listed in {@link Main}. */
interface Command {
  /** The word that selects it. */
  String name();

  /** What follows the name in the usage line, such as {@code DATA --out DIR [options]}. */
  String synopsis();

  /** What it does, in one sentence. */
  String purpose();

  /** The arguments of a typical call, after the name. */
  String example();

  /** Its own options. Those in {@link CommonOptions} are added to them. */
  List<OptionGroup> options();

  /**
   * Does the work. Options are checked before {@link Invocation#spark} is first called.
   *
   * @return one of {@link ExitStatus}
   */
  int run(Invocation call) throws IOException;
}
