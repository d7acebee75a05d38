package dev.stillpoint.connect;

import dev.stillpoint.ml.StillpointClassificationModel;
import dev.stillpoint.ml.StillpointClassifier;
import java.util.Arrays;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.LogisticRegressionModel;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLWriter;
import org.apache.spark.sql.Dataset;
import scala.Option;

/** MLlib's estimator, with MLlib's model and saved form, but fitted by Stillpoint. */
public final class BackedLogisticRegression extends LogisticRegression {
  private static final long serialVersionUID = 1L;

  public BackedLogisticRegression() {
    this(Identifiable.randomUID("logreg"));
  }

  public BackedLogisticRegression(String uid) {
    super(uid);
  }

  /** A parameter that Stillpoint lacks leaves the fit to MLlib. */
  @Override
  public LogisticRegressionModel train(Dataset<?> rows) {
    StillpointClassifier ours = new StillpointClassifier(uid());
    if (Arrays.stream(params()).anyMatch(param -> isSet(param) && !ours.hasParam(param.name()))) {
      return super.train(rows);
    }
    Arrays.stream(params())
        .filter(this::isSet)
        .forEach(param -> ours.set(param.name(), getOrDefault(param)));
    StillpointClassificationModel fitted = ours.fit(rows);
    LogisticRegressionModel model = fitted.toLogisticRegressionModel();
    model.setSummary(Option.apply(fitted.summary()));
    return model;
  }

  @Override
  public MLWriter write() {
    return copyValues(new LogisticRegression(uid()), ParamMap.empty()).write();
  }
}
