package dev.stillpoint.ml;

import dev.stillpoint.model.Model;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.ml.regression.LinearRegressionModel;
import org.apache.spark.ml.regression.LinearRegressionSummary;
import org.apache.spark.ml.regression.RegressionModel;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWritable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import org.jspecify.annotations.Nullable;

/** What {@link StillpointRegressor} fits. */
public final class StillpointRegressionModel
    extends RegressionModel<Vector, StillpointRegressionModel>
    implements RegressorParams<StillpointRegressionModel>,
        StillpointParams<StillpointRegressionModel>,
        MllibParams<StillpointRegressionModel>,
        HasWeightCol,
        MLWritable {
  private static final long serialVersionUID = 1L;

  private final String uid;
  private final VectorModel fitted;
  private transient @Nullable RegressorSummary summary;

  StillpointRegressionModel(String uid, Model model) {
    this(Uids.announce(uid), new VectorModel(model));
  }

  private StillpointRegressionModel(Uids.Announced announced, VectorModel fitted) {
    uid = announced.take();
    this.fitted = fitted;
    StillpointRegressor.setDefaults(this);
  }

  public static MLReader<StillpointRegressionModel> read() {
    return StageFiles.reader(
        StillpointRegressionModel.class, StillpointRegressionModel::new, stage -> stage);
  }

  public static StillpointRegressionModel load(String path) {
    return read().load(path);
  }

  @Override
  public MLWriter write() {
    return StageFiles.writer(this, model());
  }

  @Override
  public String uid() {
    return Uids.orAnnounced(uid);
  }

  @Override
  public StillpointRegressionModel copy(ParamMap extra) {
    StillpointRegressionModel copy = new StillpointRegressionModel(uid, model());
    copy.summary = summary;
    return copyValues(copy, extra).setParent(parent());
  }

  /** The model as the command line and plain Java know it. */
  public Model model() {
    return fitted.model;
  }

  @Override
  public int numFeatures() {
    return model().architecture().features();
  }

  public Vector coefficients() {
    return fitted.coefficients();
  }

  public double intercept() {
    return fitted.intercept();
  }

  @Override
  public double predict(Vector features) {
    return fitted.score(features).score();
  }

  StillpointRegressionModel withSummary(Fitting.Fitted run, Dataset<?> rows) {
    StillpointRegressionModel complete = copy(ParamMap.empty());
    if (getPredictionCol().isEmpty()) {
      complete.setPredictionCol(Identifiable.randomUID("prediction"));
    }
    summary = new RegressorSummary(run, complete, rows);
    return this;
  }

  /** False once the model has been saved and loaded. */
  public boolean hasSummary() {
    return summary != null;
  }

  public RegressorSummary summary() {
    if (summary == null) {
      throw new IllegalStateException("A model that was loaded has no training summary.");
    }
    return summary;
  }

  /** MLlib's metrics of a linear model on other rows. */
  public LinearRegressionSummary evaluate(Dataset<?> rows) {
    return toLinearRegressionModel().evaluate(rows);
  }

  /** The same linear model, in a class that loads without Stillpoint. */
  public LinearRegressionModel toLinearRegressionModel() {
    return VectorModel.withParamsOf(
        this, new LinearRegressionModel(uid, coefficients(), intercept()));
  }
}
