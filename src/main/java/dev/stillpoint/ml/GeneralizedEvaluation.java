package dev.stillpoint.ml;

import dev.stillpoint.math.objective.Family;
import dev.stillpoint.ml.stage.Attributes;
import dev.stillpoint.ml.stage.Attributes.Attribute;
import dev.stillpoint.ml.stage.FeatureVectors;
import dev.stillpoint.model.Model;
import java.util.Locale;
import org.apache.spark.ml.util.Summary;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;

/** A generalised model's predictions for labelled rows, and how good they are. */
public record GeneralizedEvaluation(
    Model model,
    @Attribute Dataset<Row> predictions,
    @Attribute String predictionCol,
    String labelCol,
    String weightCol,
    Review review)
    implements Attributes, Summary {
  @Override
  public String uid() {
    return getClass().getSimpleName();
  }

  @Attribute
  public long numInstances() {
    return predictions.count();
  }

  /** The sum of the squared deviance residuals. */
  @Attribute
  public double deviance() {
    return residuals()
        .selectExpr("coalesce(sum(pow(devianceResiduals, 2)), 0)")
        .first()
        .getDouble(0);
  }

  @Attribute
  public Dataset<Row> residuals() {
    return residuals("deviance");
  }

  /**
   * Of the type deviance, pearson, working or response, in a column such as {@code
   * pearsonResiduals}.
   */
  @Attribute
  public Dataset<Row> residuals(String type) {
    Family family = (Family) model.architecture().loss();
    UDF3<Double, Double, Double, Double> residual =
        switch (type.toLowerCase(Locale.ROOT)) {
          case "deviance" ->
              (y, mean, w) -> Math.copySign(Math.sqrt(2 * w * excess(family, y, mean)), y - mean);
          case "pearson" ->
              (y, mean, w) ->
                  (y - mean)
                      * family.residualWeight(family.link(mean))
                      * Math.sqrt(w / family.information(family.link(mean)));
          case "working" ->
              (y, mean, w) ->
                  (y - mean)
                      * family.residualWeight(family.link(mean))
                      / family.information(family.link(mean));
          case "response" -> (y, mean, w) -> y - mean;
          default ->
              throw new IllegalArgumentException(
                  "Residuals are deviance, pearson, working or response, not " + type + ".");
        };
    Column weight = weightCol.isEmpty() ? functions.lit(1.0) : column(weightCol);
    return predictions.select(
        functions
            .udf(residual, DataTypes.DoubleType)
            .apply(column(labelCol), column(predictionCol), weight)
            .as(type.toLowerCase(Locale.ROOT) + "Residuals"));
  }

  /** Half a row's deviance: how far its loss is above that of a perfect fit. */
  private static double excess(Family family, double y, double mean) {
    if (!family.isBinary()) {
      return family.value(family.link(mean), y);
    }
    double ofPositives = y == 0 ? 0 : y * Math.log(y / mean);
    return Math.max(0, ofPositives + (y == 1 ? 0 : (1 - y) * Math.log((1 - y) / (1 - mean))));
  }

  private Column column(String name) {
    return FeatureVectors.find(predictions.schema(), name).in(predictions);
  }
}
