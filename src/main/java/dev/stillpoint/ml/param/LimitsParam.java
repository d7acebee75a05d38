package dev.stillpoint.ml.param;

import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.util.Identifiable;

/** A vector or a matrix that may hold infinities, which Spark saves but cannot load again. */
final class LimitsParam<T> extends Param<T> {
  private static final long serialVersionUID = 1L;

  LimitsParam(Identifiable stage, String name, String doc) {
    super(stage, name, doc);
  }

  /** They are saved as text, and a number beyond a double's range reads as one. */
  @Override
  public T jsonDecode(String json) {
    return super.jsonDecode(json.replaceAll("\"(-?)Infinity\"", "$11e999"));
  }
}
