package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.InputException;
import dev.stillpoint.UserClass;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageParam;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.Uids;
import org.apache.spark.ml.classification.ProbabilisticClassifier;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.sql.Dataset;

/**
 * What the classifiers share.
 *
 * @param <E> the stage itself
 */
public abstract class BaseClassifier<E extends BaseClassifier<E>>
    extends ProbabilisticClassifier<Vector, E, StillpointClassificationModel>
    implements ClassifierParams<E>,
        GeneratedParams.OfClassifier<E>,
        StillpointParams<E>,
        GeneratedParams<E>,
        HasWeightCol,
        DefaultParamsWritable,
        MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;

  BaseClassifier(Uids.Announced announced) {
    uid = announced.take();
    StageParam.setDefaults(this, Stages.CLASSIFIER);
  }

  @Override
  public String uid() {
    return Uids.orAnnounced(uid);
  }

  @Override
  public E copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  /** Leaves the labels as they are: a table's may be text. */
  @Override
  public StillpointClassificationModel fit(Dataset<?> rows) {
    transformSchema(rows.schema());
    return train(rows).setParent(this);
  }

  @Override
  public E setThresholds(double[] value) {
    clear(threshold());
    return with(thresholds(), value);
  }

  @Override
  public double getThreshold() {
    return isSet(threshold()) || isSet(thresholds())
        ? ClassifierParams.super.getThreshold()
        : defaultThreshold();
  }

  /** Keeps what explainParams and a saved stage say in step with the loss. */
  @Override
  public void onParamChange(Param<?> param) {
    if (param.equals(loss())) {
      setDefault(threshold(), defaultThreshold());
    }
  }

  private double defaultThreshold() {
    if (isSet(loss()) && UserClass.isNamedBy(getLoss())) {
      return 0; // A margin. Loading a stage comes here, and must run no class that it names.
    }
    try {
      return ClassifierParams.defaultThreshold(
          isSet(loss()) ? Losses.builtIn(getLoss()) : Losses.LOGISTIC);
    } catch (InputException refusedByFit) {
      return ClassifierParams.defaultThreshold(Losses.LOGISTIC);
    }
  }

  @Override
  public double[] getThresholds() {
    return ClassifierParams.thresholdsOf(this);
  }
}
