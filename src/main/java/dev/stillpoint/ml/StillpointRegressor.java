package dev.stillpoint.ml;

import dev.stillpoint.dataset.TrainingData;
import dev.stillpoint.input.sql.FrameColumns;
import dev.stillpoint.objective.Loss;
import dev.stillpoint.objective.Losses;
import dev.stillpoint.problem.DataStatistics;
import dev.stillpoint.training.LoadedProblem;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.ml.regression.Regressor;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.sql.Dataset;

/** Takes the place of MLlib's {@code LinearRegression}, and has the same optimum. */
public final class StillpointRegressor
    extends Regressor<Vector, StillpointRegressor, StillpointRegressionModel>
    implements RegressorParams<StillpointRegressor>,
        StillpointParams<StillpointRegressor>,
        MllibParams<StillpointRegressor>,
        HasWeightCol,
        DefaultParamsWritable,
        MLWritable {
  private static final long serialVersionUID = 1L;

  /** MLlib's name for the squared loss. */
  private static final String SQUARED_ERROR = "squaredError";

  private final String uid;

  public StillpointRegressor() {
    this(Identifiable.randomUID("stillpointRegressor"));
  }

  public StillpointRegressor(String uid) {
    this(Uids.announce(uid));
  }

  private StillpointRegressor(Uids.Announced announced) {
    uid = announced.take();
    setDefaults(this);
  }

  static void setDefaults(RegressorParams<?> stage) {
    Fitting.setDefaults(stage);
    stage.setDefault(stage.loss(), SQUARED_ERROR);
    stage.setDefault(stage.solver(), "auto");
  }

  public static MLReader<StillpointRegressor> read() {
    return new DefaultParamsReader<>();
  }

  public static StillpointRegressor load(String path) {
    return read().load(path);
  }

  @Override
  public String uid() {
    return Uids.orAnnounced(uid);
  }

  @Override
  public StillpointRegressor copy(ParamMap extra) {
    return defaultCopy(extra);
  }

  @Override
  public StillpointRegressionModel train(Dataset<?> rows) {
    return ParamNames.inRefusals(() -> fitted(rows));
  }

  private StillpointRegressionModel fitted(Dataset<?> rows) {
    Fitting fitting = new Fitting(this);
    Loss loss = chosenLoss();
    FrameColumns columns =
        new FrameColumns(getFeaturesCol(), getLabelCol(), Fitting.weightColumn(this));
    try (TrainingData data = fitting.load(rows, columns, loss)) {
      Fitting.Fitted fitted =
          loss.equals(Losses.SQUARED) && getRegParam() > 0
              ? runAsMllib(fitting, data)
              : fitting.run(data, loss, 1, 1);
      StillpointRegressionModel model = new StillpointRegressionModel(uid, fitted.model());
      return copyValues(model, ParamMap.empty()).withSummary(fitted, rows);
    }
  }

  /**
   * MLlib scales the label to unit variance and divides regParam by its deviation, which comes to
   * dividing the L2 part alone. Its normal equations take population variances, of the features
   * too, where its L-BFGS and our standardisation take unbiased ones.
   */
  private Fitting.Fitted runAsMllib(Fitting fitting, TrainingData data) {
    DataStatistics.LabelMoments labels = LoadedProblem.labelMoments(data.training());
    boolean narrow =
        data.training().features() <= LinearRegression.MAX_FEATURES_FOR_NORMAL_SOLVER();
    boolean normal = getSolver().equals("normal") || (getSolver().equals("auto") && narrow);
    double variance = labels.deviation() * labels.deviation() / (normal ? 1 : labels.bias());
    double deviation = variance > 0 ? Math.sqrt(variance) : 1;
    double bias = normal && getStandardization() ? labels.bias() : 1;
    return fitting.run(data, Losses.SQUARED, bias / deviation, Math.sqrt(bias));
  }

  private Loss chosenLoss() {
    if (getLoss().equalsIgnoreCase("huber")) {
      throw new IllegalArgumentException(
          "MLlib's huber also estimates a scale, and this one does not. Set the loss to huber:WIDTH, with a width in the label's units.");
    }
    Loss loss =
        getLoss().equalsIgnoreCase(SQUARED_ERROR) ? Losses.SQUARED : Losses.parse(getLoss());
    if (!loss.isRegression()) {
      throw new IllegalArgumentException("The loss " + loss + " needs StillpointClassifier.");
    }
    return loss;
  }
}
