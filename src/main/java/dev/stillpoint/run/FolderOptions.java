package dev.stillpoint.run;

import dev.stillpoint.options.Options;
import java.time.Duration;

/** Where a run writes, and how. */
public record FolderOptions(String out, boolean overwrite, Duration checkpointEvery)
    implements Options<FolderOptions> {
  public static final FolderOptions DEFAULTS = new FolderOptions("", false, Duration.ofSeconds(30));
}
