package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.Declaration;
import dev.stillpoint.Setting;
import dev.stillpoint.cli.args.Flag;
import dev.stillpoint.cli.args.Usage;
import dev.stillpoint.ml.Fitting;
import dev.stillpoint.ml.StillpointClassificationModel;
import dev.stillpoint.ml.StillpointClassifier;
import dev.stillpoint.ml.StillpointClassifierCV;
import dev.stillpoint.ml.StillpointGeneralizedRegressionModel;
import dev.stillpoint.ml.StillpointGeneralizedRegressor;
import dev.stillpoint.ml.StillpointGeneralizedRegressorCV;
import dev.stillpoint.ml.StillpointRegressionModel;
import dev.stillpoint.ml.StillpointRegressor;
import dev.stillpoint.ml.StillpointRegressorCV;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.ml.param.Params;
import org.junit.jupiter.api.Test;

/** The stages have what the command has. Python's tests hold its stages to these. */
class CounterpartsTest {
  private static final List<Usage> USAGES = Main.COMMANDS.stream().map(Command::usage).toList();

  /** The stages that do a command's work. One that fits nothing reads a model. */
  private static List<Params> stagesOf(Usage command) {
    return switch (command.name()) {
      case "train", "plan", "study" ->
          List.of(
              new StillpointClassifier(),
              new StillpointRegressor(),
              new StillpointGeneralizedRegressor());
      case "tune" ->
          List.of(
              new StillpointClassifierCV(),
              new StillpointRegressorCV(),
              new StillpointGeneralizedRegressorCV());
      default ->
          List.of(
              new StillpointClassificationModel(),
              new StillpointRegressionModel(),
              new StillpointGeneralizedRegressionModel());
    };
  }

  private static boolean has(Params stage, Usage command, Setting setting) {
    String method = setting.declaration().method();
    return stage.hasParam(StringUtils.substringBefore(setting.paramName(), '='))
        || (command.name().equals("plan") && Fitting.OF_A_PLAN.contains(setting))
        || (command.name().equals("study") && Fitting.OF_A_STUDY.contains(setting))
        || Stream.of(stage.getClass().getMethods()).anyMatch(one -> one.getName().equals(method));
  }

  /** Such as "train --exposure on StillpointRegressor". */
  private static List<String> gaps(Setting setting) {
    return USAGES.stream()
        .filter(command -> command.offers(setting))
        .flatMap(
            command ->
                stagesOf(command).stream()
                    .filter(stage -> !has(stage, command, setting))
                    .map(stage -> stage.getClass().getSimpleName())
                    .map(stage -> "%s --%s on %s".formatted(command.name(), setting.key(), stage)))
        .toList();
  }

  @Test
  void everyOptionHasACounterpartOrAReason() {
    assertThat(
            Stream.of(Setting.values())
                .filter(setting -> setting.declaration().reason() == null)
                .flatMap(setting -> gaps(setting).stream()))
        .as("Declare these in Setting with param, alias or method, or say why not with because")
        .isEmpty();
  }

  @Test
  void noReasonOutlivesItsGap() {
    assertThat(Stream.of(Setting.values()).filter(one -> one.declaration().reason() != null))
        .isNotEmpty()
        .allSatisfy(setting -> assertThat(gaps(setting)).as(setting.key()).isNotEmpty());
  }

  /** So the tests above see every option, and no command has one beside the declarations. */
  @Test
  void theCommandsOfferEverySettingButThoseForMllib() {
    Set<Setting> declared = EnumSet.allOf(Setting.class);
    declared.removeIf(setting -> setting.declaration().topic() == Declaration.Topic.MLLIB);
    assertThat(USAGES.stream().flatMap(command -> command.flags().stream()).map(Flag::setting))
        .hasSameElementsAs(declared);
  }
}
