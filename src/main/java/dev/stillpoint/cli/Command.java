package dev.stillpoint.cli;

import dev.stillpoint.cli.args.Usage;
import java.io.IOException;

/** One of the program's commands. Each takes a DATA path, and is listed in {@link Main}. */
interface Command {
  Usage usage();

  /**
   * Does the work. Options are checked before {@link Invocation#spark} is first called.
   *
   * @return one of {@link ExitStatus}
   */
  int run(Invocation call) throws IOException;
}
