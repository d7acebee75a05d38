package dev.stillpoint.ml.stage;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.stillpoint.Setting;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** A setting with its values, as the keyword arguments that give it to a stage in Python. */
final class Keywords {
  private Keywords() {}

  /**
   * Such as {@code missing="error"} or {@code hidden=[32, 16]}.
   *
   * @param text whether the values are text even if they read as numbers
   */
  static String of(Setting setting, List<String> values, boolean text) {
    String first = values.get(0);
    if (setting == Setting.LOSS) {
      return ofLoss(first);
    } else if (setting == Setting.L2 && first.equals("auto")) {
      return "learnPenalty=True";
    } else if (setting == Setting.BATCH_SIZE && first.equals("all")) {
      return setting.paramName() + "=0";
    }
    Class<?> type = setting.declaration().type();
    boolean numbers =
        Objects.requireNonNullElse(type.componentType(), type).isPrimitive()
            || (!text && NumberUtils.isCreatable(first));
    String items =
        values.stream().map(one -> numbers ? one : quote(one)).collect(Collectors.joining(", "));
    return setting.paramName()
        + "="
        + (type.isArray() || values.size() > 1 ? "[" + items + "]" : items);
  }

  /** A loss belongs to one stage, which may not be the one that is in use. */
  private static String ofLoss(String loss) {
    String generalized = "StillpointGeneralizedRegressor(family=";
    return switch (StringUtils.substringBefore(loss, ':')) {
      case "logistic", "softmax", "hinge", "squared-hinge" ->
          "StillpointClassifier(loss=" + quote(loss) + ")";
      case "squared" -> "StillpointRegressor()";
      case "huber" -> "StillpointRegressor(loss=" + quote(loss) + ")";
      case "poisson" -> generalized + quote(loss) + ")";
      case "gamma" -> generalized + "\"gamma\", link=\"log\")";
      case "tweedie" ->
          generalized
              + "\"tweedie\", variancePower=%s, linkPower=0)"
                  .formatted(StringUtils.substringAfter(loss, ':'));
      default -> "loss=" + quote(loss);
    };
  }

  private static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
