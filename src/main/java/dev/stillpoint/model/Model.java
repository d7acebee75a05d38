package dev.stillpoint.model;

import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A fitted model, with all that is needed to score rows like those it was trained on. Loading and
 * scoring need Jackson, and neither Spark nor Hadoop; {@link Storage} serves Hadoop paths.
 *
 * @param parameters laid out as {@link Architecture} says; shared, so never to be changed
 * @param provenance how it was made, for people to read
 * @param moments null for a network, and for a model of format 1
 */
@SuppressWarnings("ArrayRecordComponent")
public record Model(
    Architecture architecture,
    double[] parameters,
    FeatureMapping mapping,
    Labels labels,
    Map<String, String> provenance,
    Offsets offsets,
    @Nullable TrainingMoments moments)
    implements Serializable {

  /** In the provenance, this and its key name an option of the run. */
  public static final String OPTION = "--";

  /** With a column's name, the key in the provenance of its strength of the penalty. */
  public static final String STRENGTH = "strength of ";

  /** Refuses parts that do not fit each other. */
  public Model {
    if (parameters.length != architecture.size()
        || mapping.size() != architecture.features()
        || labels.outputs() != architecture.outputs()) {
      throw new IllegalArgumentException(
          "The parameters, features or classes do not fit " + architecture);
    }
    architecture = architecture.withLoss(architecture.loss().inModel());
    provenance = Collections.unmodifiableMap(new LinkedHashMap<>(provenance));
  }

  public Model(
      Architecture architecture,
      double[] parameters,
      FeatureMapping mapping,
      Labels labels,
      Map<String, String> provenance) {
    this(architecture, parameters, mapping, labels, provenance, Offsets.NONE, null);
  }

  /** With other moments; null makes a model that is lighter to send, and scores the same. */
  public Model with(@Nullable TrainingMoments other) {
    return new Model(architecture, parameters, mapping, labels, provenance, offsets, other);
  }

  /**
   * The rest of a linear model of one output: it takes a row's margin as its only feature, and
   * scores as this one does. Null for any other model.
   */
  public @Nullable Model overMargin() {
    if (!architecture.isLinear() || architecture.outputs() > 1) {
      return null;
    }
    Architecture rest = Architecture.linear(architecture.loss(), 1, 1, true);
    double[] x = {1, architecture.intercept() ? parameters[parameters.length - 1] : 0};
    return new Model(rest, x, FeatureMapping.vector(1), labels, provenance, offsets, null);
  }

  /**
   * Loads from the local file system.
   *
   * @param folder a run's folder, or its {@code model/}
   * @throws InputException if there is no model, or a damaged one, or one from a newer release
   */
  public static Model load(Path folder) throws IOException {
    return read(
        new ModelFormat.Source(
            name -> folder.resolve(name).toString(),
            name -> Files.isRegularFile(folder.resolve(name)),
            name -> Files.newInputStream(folder.resolve(name))));
  }

  /** A scorer that predicts the most likely class. Keep it for all rows. */
  public Scorer scorer() {
    return scorer(Threshold.EVEN);
  }

  /** A scorer that decides between two classes at a {@link #threshold}. */
  public Scorer scorer(double threshold) {
    return scorer(threshold(threshold));
  }

  public Scorer scorer(Threshold threshold) {
    return new Scorer(architecture, parameters, mapping, labels, offsets, threshold);
  }

  /** A user's threshold: a probability where the model gives one, and otherwise a margin. */
  public Threshold threshold(double value) {
    return Threshold.of(architecture.loss(), labels, value);
  }

  static Model read(ModelFormat.Source folder) throws IOException {
    ModelFormat.Contents stored = ModelFormat.read(folder);
    return new Model(
        stored.architecture(),
        stored.parameters(),
        stored.mapping(),
        stored.labels(),
        stored.provenance(),
        stored.offsets(),
        stored.moments());
  }

  ModelFormat.Contents contents() {
    return new ModelFormat.Contents(
        architecture, parameters, mapping, labels, provenance, offsets, moments);
  }

  /** The strength of the penalty on each column; empty if it had one lambda for all. */
  public Map<String, Double> strengths() {
    Map<String, Double> strengths = new LinkedHashMap<>();
    provenance.forEach(
        (key, value) -> {
          if (key.startsWith(STRENGTH)) {
            strengths.put(key.substring(STRENGTH.length()), Double.valueOf(value));
          }
        });
    return strengths;
  }

  /** The value that an option had in training, if it had one. */
  public @Nullable String option(Setting setting) {
    return provenance.get(OPTION + setting.key());
  }
}
