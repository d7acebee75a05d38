package dev.stillpoint.ml.param;

import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import java.util.Locale;

/**
 * The parameters of a generalised regressor and its model.
 *
 * @param <S> the stage itself, which the setters return
 */
public interface GeneralizedParams<S>
    extends StillpointParams<S>, GeneratedParams.OfGeneralized<S> {

  /** The loss that a stage's family and link stand for. */
  static Loss lossOf(GeneralizedParams<?> stage) {
    if (stage.isSet(stage.loss())) {
      throw new IllegalArgumentException(
          "This stage takes a family, and no loss. "
              + StageOptions.ofAnotherStage(StageOptions.loss(stage)).getMessage());
    }
    String family = stage.getFamily().toLowerCase(Locale.ROOT);
    boolean tweedie = family.equals("tweedie");
    if (tweedie && stage.isSet(stage.link())) {
      throw new IllegalArgumentException(
          "family=\"tweedie\" takes no link. For the log link, set linkPower=0.");
    } else if (!tweedie && (stage.getVariancePower() != 0 || stage.isSet(stage.linkPower()))) {
      throw new IllegalArgumentException(
          "variancePower and linkPower are for family=\"tweedie\", not \"" + family + "\".");
    }
    return switch (family) {
      case "gaussian" -> withLink(stage, "identity", "identity", Losses.SQUARED);
      case "binomial" -> withLink(stage, "logit", "logit", Losses.LOGISTIC);
      case "poisson" -> withLink(stage, "log", "log", Losses.POISSON);
      case "gamma" -> withLink(stage, "inverse", "log", Losses.GAMMA);
      case "tweedie" -> tweedie(stage);
      default ->
          throw new IllegalArgumentException(
              "family is \"gaussian\", \"binomial\", \"poisson\", \"gamma\" or \"tweedie\", not \""
                  + family
                  + "\".");
    };
  }

  private static Loss withLink(
      GeneralizedParams<?> stage, String byDefault, String ours, Loss loss) {
    String link = stage.isSet(stage.link()) ? stage.getLink() : byDefault;
    if (!link.equalsIgnoreCase(ours)) {
      throw new IllegalArgumentException(
          "Stillpoint lacks the link %s for the family %s. Set link=\"%s\"."
              .formatted(link, stage.getFamily(), ours));
    }
    return loss;
  }

  private static Loss tweedie(GeneralizedParams<?> stage) {
    double power = stage.getVariancePower();
    if (power != 0 && !(power >= 1 && power <= 2)) {
      throw new IllegalArgumentException(
          "Stillpoint lacks the variancePower " + power + ". It has 0, and from 1 to 2.");
    }
    double link = stage.isSet(stage.linkPower()) ? stage.getLinkPower() : 1 - power;
    int ours = power == 0 ? 1 : 0;
    if (link != ours) {
      throw new IllegalArgumentException(
          "Stillpoint lacks the linkPower %s for the variancePower %s. Set linkPower=%d."
              .formatted(link, power, ours));
    }
    return power == 0
        ? Losses.SQUARED
        : power == 1
            ? Losses.POISSON
            : power == 2 ? Losses.GAMMA : Losses.parse("tweedie:" + power);
  }

  /** This stage has no penalty unless one is set, whatever its columns. */
  @Override
  default double getRegParam() {
    return hasStrengths() ? Double.NaN : (double) getOrDefault(regParam());
  }
}
