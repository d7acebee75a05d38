package dev.stillpoint;

/** A fault in the user's options or files. Its message is complete: show it without a trace. */
public class InputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public InputException(String message) {
    super(Secrets.hideInText(message));
  }

  public InputException(String message, Throwable cause) {
    super(Secrets.hideInText(message), cause);
  }

  /**
   * What a stack trace shows. {@link #getMessage} keeps its {@link Setting}s for a front to spell.
   */
  @Override
  public String getLocalizedMessage() {
    return Setting.plain(String.valueOf(getMessage()));
  }
}
