package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.objective.Family;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.ml.param.GeneralizedParams;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.model.Model;
import java.util.Optional;

/** Gives a stage the parameters under which it scores a run's model as the command does. */
final class RunModels {
  private RunModels() {}

  /** Refuses a model that belongs in another kind of stage. */
  static void adopt(StillpointParams<?> stage, Model model) {
    Loss loss = model.architecture().loss();
    String exposure = model.offsets().exposure();
    boolean general = loss instanceof Family && (loss.hasLogLink() || exposure != null);
    String kind =
        general ? "GeneralizedRegression" : loss.isRegression() ? "Regression" : "Classification";
    String fitting = "Stillpoint" + kind + "Model";
    if (stage instanceof GeneralizedParams<?> glm && loss instanceof Family) {
      setFamily(glm, loss);
      Optional.ofNullable(exposure).ifPresent(glm::setExposureCol);
    } else if (!stage.getClass().getSimpleName().equals(fitting)) {
      throw new InputException(
          "This model has the loss %s. Load it with %s.".formatted(loss, fitting));
    } else if (exposure != null) {
      throw new InputException("No stage takes an exposure under the loss %s.".formatted(loss));
    }
    Optional.ofNullable(model.labels().column()).ifPresent(name -> stage.set("labelCol", name));
    Optional.ofNullable(model.option(Setting.WEIGHT)).ifPresent(stage::setWeightCol);
    Optional.ofNullable(model.offsets().offset()).ifPresent(stage::setOffsetCol);
    stage.setFitIntercept(model.architecture().intercept());
  }

  private static void setFamily(GeneralizedParams<?> stage, Loss loss) {
    String[] name = loss.toString().split(":", -1);
    if (name.length > 1) {
      stage.setVariancePower(Double.parseDouble(name[1]));
      stage.setLinkPower(0);
    } else if (loss.hasLogLink()) {
      stage.setLink("log");
    }
    stage.setFamily(
        loss.isBinary() ? "binomial" : loss.equals(Losses.SQUARED) ? "gaussian" : name[0]);
  }
}
