package dev.stillpoint.cli;

import dev.stillpoint.ClusterException;
import java.io.IOException;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Tells YARN how a driver in cluster mode ended. YARN takes any exit status for a crash and runs
 * the driver again, which helps only after a failure of the cluster. The text goes into the
 * application's diagnostics, where submit-scripts/cluster-mode finds it.
 */
final class YarnEnding {
  private YarnEnding() {}

  /** Call with a status other than 0, once Spark has stopped. */
  static void report(int status, Console console) {
    if (status == ExitStatus.INTERRUPTED) {
      return;
    }
    String text =
        "Stillpoint ended with status %s: %s".formatted(status, console.last().replace('\n', ' '));
    if (status == ExitStatus.FAILED) {
      // After the last attempt, Spark reports the exception. If Spark never started, YARN quotes
      // the log.
      console.note(text);
      throw new ClusterException(text);
    }
    try (AMRMClient<AMRMClient.ContainerRequest> yarn = AMRMClient.createAMRMClient()) {
      yarn.init(new YarnConfiguration());
      yarn.start();
      // It registers first if Spark never started.
      yarn.unregisterApplicationMaster(FinalApplicationStatus.FAILED, text, "");
    } catch (IOException | YarnException e) {
      throw new ClusterException(text, e);
    }
  }
}
