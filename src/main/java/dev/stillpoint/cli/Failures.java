package dev.stillpoint.cli;

import dev.stillpoint.ClusterException;
import dev.stillpoint.InputException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.UnsupportedFileSystemException;

/** Turns whatever ended a command into one message and an exit status. */
final class Failures {
  private Failures() {}

  static int report(Throwable failure, boolean verbose, Console console) {
    if (!(failure instanceof InputException) && Interruption.underWay()) {
      return ExitStatus.INTERRUPTED;
    }
    console.status("");
    if (verbose) {
      console.note(ExceptionUtils.getStackTrace(failure));
    }
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    for (Throwable cause : chain) {
      if (cause instanceof InputException || cause instanceof ClusterException) {
        console.note("Error: " + cause.getMessage());
        return cause instanceof InputException ? ExitStatus.BAD_INPUT : ExitStatus.FAILED;
      } else if (cause instanceof UnsupportedFileSystemException
          || cause instanceof URISyntaxException) {
        console.note(
            "Error: A path is not usable (%s). Check its scheme; a local name with a colon needs ./ in front."
                .formatted(cause.getMessage()));
        return ExitStatus.BAD_INPUT;
      }
    }
    console.note("Error: " + explain(chain) + (verbose ? "" : "\nAdd --verbose for the details."));
    return ExitStatus.FAILED;
  }

  private static String explain(List<Throwable> chain) {
    if (chain.stream().anyMatch(OutOfMemoryError.class::isInstance)) {
      return "Out of memory. Give the process more with STILLPOINT_MEMORY (such as 16g), or on a cluster with spark-submit's --driver-memory and --executor-memory.";
    }
    Throwable root = chain.get(chain.size() - 1);
    String cause = ExceptionUtils.getMessage(root).lines().findFirst().orElse("");
    return (root instanceof IOException ? "A file or a connection failed: " : "The run failed: ")
        + cause;
  }
}
