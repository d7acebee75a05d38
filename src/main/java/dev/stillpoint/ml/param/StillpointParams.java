package dev.stillpoint.ml.param;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.MarginLoss;
import dev.stillpoint.UpdateRule;
import dev.stillpoint.UserClass;
import java.util.Arrays;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.types.StructType;

/**
 * The parameters of every stage, and how they decide between vectors and named columns.
 *
 * <p>A stage, or its base class, names every interface of its parameters itself, since Py4J looks
 * for methods in no interface that is only inherited.
 *
 * @param <S> the stage itself, which the setters return
 */
public interface StillpointParams<S> extends GeneratedParams<S> {

  Param<String> featuresCol();

  String getFeaturesCol();

  String getLabelCol();

  /** Sets the parameter to the object's class and numbers, from which it is made again. */
  default S setLoss(MarginLoss loss) {
    return setLoss(UserClass.textOf(loss));
  }

  /** Sets the parameter to the object's class and numbers, from which it is made again. */
  default S setStepRule(UpdateRule rule) {
    return setStepRule(UserClass.textOf(rule));
  }

  /** Whether a parameter is set that only a table of named columns has. */
  default boolean namesColumns() {
    return StageParam.declaredFor(Stages.COLUMNS).values().stream()
        .anyMatch(one -> isSet(one.ownedBy(this)));
  }

  default boolean learnsPenalty() {
    return isSet(learnPenalty()) && getLearnPenalty();
  }

  /** Whether the parameters ask for a strength for each column, in place of regParam. */
  default boolean hasStrengths() {
    return (learnsPenalty() || isSet(strengths())) && !isSet(regParam());
  }

  /** True if {@link #namesColumns}, or if nothing points to a column of vectors. */
  default boolean readsColumns(StructType schema) {
    return namesColumns()
        || (getFeaturesCol().equals(getDefault(featuresCol()).get())
            && Arrays.stream(schema.fields())
                .noneMatch(
                    field ->
                        field.name().equalsIgnoreCase(getFeaturesCol())
                            || field.dataType().equals(SQLDataTypes.VectorType())));
  }

  /** NaN where columns are named and the penalty is left to the fit, or has a strength for each. */
  @Override
  default double getRegParam() {
    return (namesColumns() && !isSet(regParam())) || hasStrengths()
        ? Double.NaN
        : GeneratedParams.super.getRegParam();
  }

  @Override
  default boolean getStandardization() {
    return GeneratedParams.super.getStandardization()
        && (isSet(standardization()) || !namesColumns());
  }

  /** Scala's way to fill a trait's field. There is none here, so nothing calls it. */
  @Override
  @SuppressWarnings("checkstyle:MethodName")
  default void org$apache$spark$ml$param$shared$HasWeightCol$_setter_$weightCol_$eq(
      Param<String> param) {
    throw new UnsupportedOperationException();
  }
}
