package dev.stillpoint.ml;

import dev.stillpoint.Declaration.Stages;
import dev.stillpoint.ml.param.GeneralizedParams;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.stage.StageFiles;
import dev.stillpoint.ml.stage.Uids;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/**
 * A {@link StillpointGeneralizedRegressor} that chooses its penalty by cross-validation. Its
 * model's {@code regParam} and {@code elasticNetParam} are the choice.
 */
@SuppressWarnings("checkstyle:AbbreviationAsWordInName")
public final class StillpointGeneralizedRegressorCV
    extends BaseRegressor<StillpointGeneralizedRegressorCV, StillpointGeneralizedRegressionModel>
    implements GeneralizedParams<StillpointGeneralizedRegressorCV>,
        GeneratedParams.OfGeneralized<StillpointGeneralizedRegressorCV>,
        GeneratedParams.OfSearch<StillpointGeneralizedRegressorCV> {
  private static final long serialVersionUID = 1L;

  public StillpointGeneralizedRegressorCV() {
    this(Identifiable.randomUID("stillpointGeneralizedRegressorCV"));
  }

  public StillpointGeneralizedRegressorCV(String uid) {
    super(Uids.announce(uid), Stages.GENERALIZED);
  }

  public static MLReader<StillpointGeneralizedRegressorCV> read() {
    return StageFiles.reader(
        StillpointGeneralizedRegressorCV.class, StillpointGeneralizedRegressorCV::new);
  }

  public static StillpointGeneralizedRegressorCV load(String path) {
    return read().load(path);
  }

  @Override
  public StructType transformSchema(StructType schema) {
    return plain().transformSchema(schema);
  }

  @Override
  public StillpointGeneralizedRegressionModel train(Dataset<?> rows) {
    StillpointGeneralizedRegressor plain = plain();
    return plain.modelOf(PathFitting.search(this, plain, rows), rows);
  }

  private StillpointGeneralizedRegressor plain() {
    var plain = copyValues(new StillpointGeneralizedRegressor(uid()), ParamMap.empty());
    // The plain stage asks for standard errors by default, and a search has none.
    return isSet(standardErrors()) ? plain : plain.setStandardErrors("none");
  }
}
