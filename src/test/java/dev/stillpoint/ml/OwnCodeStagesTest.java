package dev.stillpoint.ml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.example.Cauchy;
import com.example.Own;
import com.example.Sign;
import dev.stillpoint.Setting;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's loss and step rule, given to the stages. */
class OwnCodeStagesTest {
  @TempDir Path temp;

  /** Its field is not what its constructor takes. */
  public static final class Doubling extends Own.Bare {
    final double twice;

    public Doubling(double width) {
      twice = 2 * width;
    }
  }

  @Test
  void objectsAreStoredAsTextAndTheModelLoads() throws IOException {
    Dataset<Row> rows = Frames.of(0);
    var stage =
        new StillpointRegressor().setLoss(new Cauchy(5)).setStepRule(new Sign()).setStepSize(0.1);
    stage.setMaxIter(20).save(temp.resolve("stage").toString());
    var loaded = StillpointRegressor.load(temp.resolve("stage").toString());
    assertThat(loaded.getLoss()).isEqualTo("com.example.Cauchy:5.0");
    assertThat(loaded.getStepRule()).isEqualTo("com.example.Sign");
    StillpointRegressionModel model = loaded.fit(rows);
    assertThat(model.summary().r2()).isGreaterThan(0.4);
    model.save(temp.resolve("model").toString());
    assertThat(
            StillpointRegressionModel.load(temp.resolve("model").toString())
                .transform(rows)
                .collectAsList())
        .isEqualTo(model.transform(rows).collectAsList());
  }

  @Test
  void aLossThatSelectsSgdGivesMaxIterItsMeaningThere() {
    var model = new StillpointRegressor().setLoss(new Cauchy()).setMaxIter(4).fit(Frames.of(0));
    assertThat(model.model().option(Setting.EPOCHS)).isEqualTo("4.0");
  }

  @Test
  void aClassifierHasItsTwinsOptimumAndGivesMargins() {
    Dataset<Row> rows = Frames.of(2);
    var stage = new StillpointClassifier().setRegParam(0.01).setWeightCol("weight").setTol(1e-12);
    StillpointClassificationModel twin = stage.fit(rows);
    StillpointClassificationModel own = stage.setLoss(new Own.Logistic()).fit(rows);
    assertThat(own.coefficients().toArray())
        .containsExactly(twin.coefficients().toArray(), within(1e-4));
    assertThat(own.transform(rows).columns()).doesNotContain("probability");
    assertThat(own.transform(rows).select("prediction").collectAsList())
        .isEqualTo(twin.transform(rows).select("prediction").collectAsList());
  }

  @Test
  void loadingAStageRunsNoClassThatItNames() throws IOException {
    Frames.of(2);
    String name = Counted.class.getName();
    new StillpointClassifier().setLoss(name).save(temp.resolve("stage").toString());
    assertThat(StillpointClassifier.load(temp.resolve("stage").toString()).getThreshold()).isZero();
    assertThat(System.getProperty(name)).isNull();
  }

  /** Tells when it is made. */
  public static final class Counted extends Own.Bare {
    public Counted() {
      System.setProperty(Counted.class.getName(), "made");
    }
  }

  @Test
  void anObjectThatCannotBeMadeAgainIsRefused() {
    var stage = new StillpointRegressor();
    assertThatThrownBy(() -> stage.setLoss(new Doubling(1))).hasMessageContaining("be stored");
    assertThatThrownBy(() -> stage.setLoss(new Own.Bare() {})).hasMessageContaining("be stored");
    assertThatThrownBy(() -> stage.setStepRule((x, gradient, size, step, memory) -> {}))
        .hasMessageContaining("be stored");
    assertThatThrownBy(() -> stage.setLoss(new Own.Logistic()).fit(Frames.of(0)))
        .hasMessageContaining("needs StillpointClassifier");
  }

  @Test
  void aStudyTakesTheStagesRuleAndTheCommandsOptions() {
    var stage = new StillpointClassifier().setStepRule(new Sign()).setStepSize(0.01);
    Map<Setting, Object> settings =
        Map.of(Setting.REPLICAS, 2, Setting.STEPS, 5, Setting.SCORE, "objective");
    assertThat(Fitting.study(stage, Frames.of(2), settings).get("trace"))
        .contains("com.example.Sign");
  }
}
