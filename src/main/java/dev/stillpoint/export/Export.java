package dev.stillpoint.export;

import dev.stillpoint.InputException;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.Cells;
import java.util.HashSet;
import java.util.Set;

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
    Node.Outputs path = ModelPath.of(model, options);
    Set<String> names = new HashSet<>();
    for (Node input : path.inputs()) {
      String name = ((Node.Input) input).column();
      if (!names.add(name)) {
        throw new InputException(
            "ONNX cannot read column %s both as text and as a number. Export SQL, or train with a copy of the column."
                .formatted(Cells.quote(name)));
      }
    }
    return Onnx.render(path);
  }
}
