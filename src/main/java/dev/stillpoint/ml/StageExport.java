package dev.stillpoint.ml;

import dev.stillpoint.InputException;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.export.Dialect;
import dev.stillpoint.export.Export;
import dev.stillpoint.export.ExportOptions;
import dev.stillpoint.export.SqlOptions;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.ml.param.ClassifierParams;
import dev.stillpoint.ml.param.StageOptions;
import dev.stillpoint.ml.param.StillpointParams;
import dev.stillpoint.ml.stage.Guards;
import dev.stillpoint.ml.stage.ParamNames;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Threshold;
import dev.stillpoint.model.features.CellRules;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.TableRules;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Exports a model so that it scores as its stage does. */
record StageExport(StillpointParams<?> stage, Model fitted) {
  String sql(String dialect, String table, List<String> keep) {
    Model model = model();
    String probability = stage.hasParam("probabilityCol") ? column("probabilityCol") : "";
    SqlOptions sql =
        new SqlOptions(
            Dialect.named(dialect),
            table,
            keep,
            column("predictionCol"),
            probability.isEmpty() ? "" : probability + "_",
            model.labels().classes().stream().noneMatch(name -> Double.isNaN(Cells.number(name))));
    return ParamNames.inRefusals(() -> Export.sql(model, options(), sql));
  }

  byte[] onnx() {
    return ParamNames.inRefusals(() -> Export.onnx(model(), options()));
  }

  private String column(String param) {
    return stage.getOrDefault(stage.getParam(param)).toString();
  }

  private ExportOptions options() {
    Guards guards = StageOptions.guards(stage);
    if (guards.strict()) {
      throw new InputException(
          "An exported model cannot refuse or drop rows, as handleInvalid has this one do. Set it to auto.");
    }
    Threshold threshold = Threshold.EVEN;
    List<Double> ofClasses = List.of();
    if (stage instanceof ClassifierParams<?> classifier) {
      Loss loss = fitted.architecture().loss();
      ClassifierParams.checkThresholds(classifier, loss, fitted.labels().classes().size());
      if (loss.isBinary()) {
        threshold = new Threshold(ClassifierParams.marginOf(classifier, loss));
      } else if (classifier.isSet(classifier.thresholds())) {
        ofClasses = Arrays.stream(ClassifierParams.thresholdsOf(classifier)).boxed().toList();
      }
    }
    boolean refusesGaps = guards.reading().missing() == ReadOptions.Missing.ERROR;
    return new ExportOptions(threshold, ofClasses, stage.getFeaturesCol(), refusesGaps);
  }

  private Model model() {
    return new Model(
        fitted.architecture(),
        fitted.parameters(),
        mapping(),
        labels(),
        fitted.provenance(),
        VectorModel.offsetsOf(stage),
        null);
  }

  /** With the gaps and the dates that the stage reads. */
  private FeatureMapping mapping() {
    ReadOptions reading = StageOptions.guards(stage).reading();
    TableRules trained = fitted.mapping().rules();
    Map<String, CellRules> rules = new HashMap<>(trained.columns());
    reading
        .dateFormats()
        .forEach((name, pattern) -> rules.put(name, trained.of(name).withDateFormat(pattern)));
    rules.replaceAll((name, own) -> own.withMissing(reading.missingValue()));
    return fitted
        .mapping()
        .with(new TableRules(trained.usual().withMissing(reading.missingValue()), rules));
  }

  /** A regression stage predicts the mean, also of two classes. */
  private Labels labels() {
    Labels labels = fitted.labels();
    if (!(stage instanceof ClassifierParams<?> classifier)) {
      return Labels.numeric();
    }
    List<String> numbers =
        IntStream.range(0, labels.classes().size()).mapToObj(Integer::toString).toList();
    return ClassColumns.areIndexed(classifier)
        ? new Labels(labels.kind(), labels.column(), numbers)
        : labels;
  }
}
