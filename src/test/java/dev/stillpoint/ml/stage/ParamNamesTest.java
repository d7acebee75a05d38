package dev.stillpoint.ml.stage;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.stillpoint.Declaration;
import dev.stillpoint.OptionText;
import dev.stillpoint.Options;
import dev.stillpoint.Setting;
import dev.stillpoint.ml.StillpointClassifierCV;
import dev.stillpoint.ml.StillpointGeneralizedRegressorCV;
import dev.stillpoint.ml.param.GeneratedParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.run.options.StudyOptions;
import dev.stillpoint.run.options.TrainOptions;
import dev.stillpoint.run.options.TuneOptions;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.ml.param.Param;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParamNamesTest {
  /** A value for each setting that has no choices, and takes neither any text nor any number. */
  private static final Map<Setting, String> SAMPLES =
      Map.of(
          Setting.STRENGTH, "age=2",
          Setting.BOUND, "age=0:1",
          Setting.BINS, "age:4",
          Setting.EDGES, "age=1,2",
          Setting.DATE_FORMAT, "'it'\\''s=dd/MM/yyyy HH:mm'",
          Setting.STEP_RULE, "com.example.Sign",
          Setting.VALIDATION, "0.25");

  private static String spell(String text) {
    return ParamNames.spell(
        Pattern.compile("--([a-z0-9-]+)")
            .matcher(text)
            .replaceAll(flag -> Setting.mention(flag.group(1))));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          --missing error refuses them.            | missing="error" refuses them.
          Lower --step-size, or raise --batch-size.| Lower stepSize, or raise batchSize.
          --schedule is for sgd                    | schedule is for sgd
          Check --init for huge values.            | Check init for huge values.
          such as --hidden 32,16.                  | such as hidden=[32, 16].
          Add --overwrite to replace it            | Add overwrite=True to replace it
          use --l2 with --no-intercept             | use regParam with fitIntercept=False
          so --rescale is on.                      | so rescale is on.
          --positive '1' is not a label            | positiveLabel="1" is not a label
          --positive 'it's' is not a label         | positiveLabel="it's" is not a label
          --lower-bound F helps                    | lowerBound=F helps
          Drop --l2 auto.                          | Drop learnPenalty=True.
          no other set than --project box.         | no other set than project="box:LOW:HIGH".
          give --schedule constant,linear.         | give schedule=["constant", "linear"].
          --method sgd, without --momentum         | method="sgd", without momentum
          --steps 9 --step-size 1.0E-4 --iterate last | steps=9, stepSize=1.0E-4, iterate="last"
          add: --label-map 'Y=y' --label-map='-1=n' --label-map '"a,b=c"' | add: labelMap=["Y=y", "-1=n", "a,b=c"]
          Use --loss squared to predict            | Use StillpointRegressor() to predict
          Try --loss squared-hinge.                | Try StillpointClassifier(loss="squared-hinge").
          --loss poisson or tweedie:1.5, or not    | StillpointGeneralizedRegressor(family="poisson") or StillpointGeneralizedRegressor(family="tweedie", variancePower=1.5, linkPower=0), or not
          If these are values, add --no-header.    | If these are values, add the reader's option header=False.
          --of-a-later-release 3                   | `of-a-later-release` 3
          Set STILLPOINT_MEMORY=4g (with spark-submit, 4g), or | Set spark.driver.memory to 4g before the session starts, or
          """)
  void aValueJoinsItsParameterAndAWordOfTheSentenceDoesNot(String said, String expected) {
    assertThat(spell(said)).isEqualTo(expected);
  }

  static Stream<Setting> parameters() {
    return Stream.of(Setting.values()).filter(one -> one.declaration().stages() != null);
  }

  private static List<String> samples(Setting setting) {
    Declaration declared = setting.declaration();
    Declaration.Range range = declared.range();
    if (SAMPLES.containsKey(setting)) {
      return List.of(SAMPLES.get(setting));
    } else if (!setting.choices().isEmpty()) {
      return setting.choices().stream().map(one -> one.replaceAll(":[A-Z]+", ":2")).toList();
    } else if (declared.type() == boolean.class) {
      return List.of("");
    } else if (range != null || declared.type().isPrimitive()) {
      return List.of(range != null && !range.holds(2) ? "0.5" : "2");
    }
    return List.of("'é \\ b=c'");
  }

  /** What advice says for the command, pasted into a stage, sets the same option. */
  @ParameterizedTest
  @MethodSource("parameters")
  void adviceCanBePasted(Setting setting) throws IOException {
    for (String value : samples(setting)) {
      String[] keyword = ParamNames.spell((setting + " " + value).strip()).split("=", 2);
      GeneratedParams.OfSearch<?> stage =
          setting == Setting.EXPOSURE
              ? new StillpointGeneralizedRegressorCV()
              : new StillpointClassifierCV();
      Param<Object> param = stage.getParam(keyword[0]);
      JsonNode literal = new ObjectMapper().readTree(keyword[1].replace("True", "true"));
      stage.set(
          param,
          param.jsonDecode(
              setting.declaration().type() == double.class && literal.isNumber()
                  ? "" + literal.asDouble()
                  : setting.declaration().type() == double[].class
                      ? "[" + literal.get(0).asDouble() + "]"
                      : literal.toString()));

      Matcher quoted = Pattern.compile("'(.*)'").matcher(value);
      String typed = quoted.matches() ? quoted.group(1).replace("'\\''", "'") : value;
      Object given =
          value.isEmpty() ? "true" : setting.declaration().holdsCommas() ? List.of(typed) : typed;
      TrainOptions shared = StageOptions.of((StillpointParams<?>) stage, new StructType());
      Options<?> ofStage =
          setting.declaration().stages() == Declaration.Stages.SEARCH
              ? StageOptions.search(stage, shared)
              : shared;
      assertThat(ofStage.settings().get(setting))
          .as(value)
          .isNotNull()
          .isEqualTo(TuneOptions.DEFAULTS.with(setting, given).settings().get(setting));
    }
  }

  /** A word that the help does not mark would be taken for a word of the sentence. */
  @Test
  void theHelpMarksEveryChoice() {
    assertChoices(TuneOptions.class);
    assertChoices(StudyOptions.class);
  }

  private static void assertChoices(Class<?> options) {
    for (RecordComponent component : options.getRecordComponents()) {
      Class<?> type = component.getType();
      Setting setting = Setting.named(component.getName()).orElse(Setting.L2_RULE);
      if (Options.class.isAssignableFrom(type)) {
        assertChoices(type);
      } else if (type.isEnum() && setting != Setting.L2_RULE) {
        assertThat(Stream.of(type.getEnumConstants()).map(OptionText::of))
            .as(setting.key())
            .isSubsetOf(setting.choices());
      }
    }
  }
}
