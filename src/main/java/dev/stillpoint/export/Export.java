package dev.stillpoint.export;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Model;

/**
 * Writes a model so that another program scores rows with it. Neither Spark nor Hadoop is needed.
 * What a target cannot express is refused with an {@link InputException}.
 */
public final class Export {
  private Export() {}

  /** One SELECT, without a closing semicolon. */
  public static String sql(Model model, ExportOptions options, SqlOptions sql) {
    return SqlQuery.render(ModelPath.of(model, options), sql);
  }

  /** The bytes of an ONNX file. */
  public static byte[] onnx(Model model, ExportOptions options) {
    return Onnx.render(ModelPath.of(model, options));
  }
}
