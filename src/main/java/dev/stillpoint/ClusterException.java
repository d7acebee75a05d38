package dev.stillpoint;

/** The cluster or the file system failed. The message says what is missing and what to do. */
public final class ClusterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ClusterException(String message) {
    super(Secrets.hideInText(message));
  }

  public ClusterException(String message, Throwable cause) {
    super(Secrets.hideInText(message), cause);
  }

  public static ClusterException outOfMemory(Throwable cause) {
    return new ClusterException(
        "Out of memory. Give more with STILLPOINT_MEMORY (such as 16g), or with spark-submit's --driver-memory and --executor-memory. Or run fewer tasks at once in each JVM.",
        cause);
  }

  public static ClusterException cannotWrite(Object path, Throwable cause) {
    return new ClusterException(
        "Cannot write to %s (%s). Choose another path, or check its permissions and free space."
            .formatted(path, cause.getMessage()),
        cause);
  }

  /**
   * What a stack trace shows. {@link #getMessage} keeps its {@link Setting}s for a front to spell.
   */
  @Override
  public String getLocalizedMessage() {
    return Setting.plain(String.valueOf(getMessage()));
  }
}
