package dev.stillpoint.connect;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.ml.Fitting;
import dev.stillpoint.run.folder.RunSummary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.linalg.DenseMatrix;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.param.Params;

/**
 * An estimator as Python sends it: a JSON object of {@code class}, {@code uid}, {@code params},
 * {@code paramMaps} and a command's {@code options}.
 */
final class StageRequest {
  private static final ObjectMapper JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS).build();

  private final JsonNode request;

  StageRequest(String json) throws IOException {
    request = JSON.readTree(json);
  }

  /** Makes none but Stillpoint's own estimators. */
  Estimator<?> estimator() {
    String name = request.path("class").asText();
    try {
      if (!name.startsWith(Fitting.class.getPackageName() + ".")) {
        throw new ClassNotFoundException(name);
      }
      Estimator<?> estimator =
          Class.forName(name)
              .asSubclass(Estimator.class)
              .getConstructor(String.class)
              .newInstance(request.path("uid").asText());
      return estimator.copy(paramMap(estimator, request.path("params")));
    } catch (ReflectiveOperationException e) {
      throw new InputException(otherVersion(name), e);
    }
  }

  List<ParamMap> paramMaps(Params stage) {
    List<ParamMap> maps = new ArrayList<>();
    request.path("paramMaps").forEach(values -> maps.add(paramMap(stage, values)));
    return maps;
  }

  Map<Setting, Object> settings() {
    Map<Setting, Object> settings = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> option : request.path("options").properties()) {
      settings.put(
          Setting.named(option.getKey())
              .or(
                  () ->
                      Stream.of(Setting.values())
                          .filter(one -> one.paramName().equals(option.getKey()))
                          .findFirst())
              .orElseThrow(() -> new InputException("There is no option " + option.getKey() + ".")),
          JSON.convertValue(option.getValue(), Object.class));
    }
    return settings;
  }

  private static ParamMap paramMap(Params stage, JsonNode values) {
    ParamMap map = new ParamMap();
    for (Map.Entry<String, JsonNode> value : values.properties()) {
      if (!stage.hasParam(value.getKey())) {
        throw new InputException(otherVersion("parameter " + value.getKey()));
      }
      Param<Object> param = stage.getParam(value.getKey());
      Object decoded = decode(param, value.getValue());
      if (!(Boolean) param.isValid().apply(decoded)) {
        throw new InputException(
            "%s cannot be %s. %s".formatted(param.name(), value.getValue(), param.doc()));
      }
      map.put(param, decoded);
    }
    return map;
  }

  /** Spark's own JSON serves for all but the values that may be infinite. */
  private static Object decode(Param<Object> param, JsonNode value) {
    if (value.has("vector")) {
      return Vectors.dense(JSON.convertValue(value.get("vector"), double[].class));
    } else if (value.has("matrix")) {
      double[][] rows = JSON.convertValue(value.get("matrix"), double[][].class);
      double[] byRow = Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
      return new DenseMatrix(rows.length, byRow.length / Math.max(1, rows.length), byRow, true);
    }
    return value.isDouble() ? value.doubleValue() : param.jsonDecode(value.toString());
  }

  private static String otherVersion(String lacking) {
    return "The session's jar, of Stillpoint %s, has no %s. Use the jar of stillpoint.jar_path()."
        .formatted(RunSummary.VERSION, lacking);
  }
}
