package dev.stillpoint.model.metrics;

import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureMapping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A model with a feature of weight 0 for each text column's reference. It scores as the original
 * does, and its features tell the reference from an unseen value. A crossed column stays as it is,
 * since its pairs depend on the reference.
 *
 * @param places for each of the original's features, the place of the same one in this model
 */
@SuppressWarnings("ArrayRecordComponent")
public record ExplicitReferences(Model model, int[] places) {
  /** Only a linear regression is changed. */
  public static ExplicitReferences of(Model original) {
    FeatureMapping old = original.mapping();
    Architecture shape = original.architecture();
    int[] places = IntStream.range(0, old.size()).toArray();
    int[] starts = old.firstFeatures();
    List<ColumnMapping> columns = new ArrayList<>(old.columns());
    int size = old.size();
    for (int c = 0; c < columns.size() && shape.isLinear() && shape.loss().isRegression(); c++) {
      ColumnMapping column = columns.get(c);
      Integer reference = column.reference();
      int place = c;
      if (reference != null
          && column.encoding() == ColumnMapping.Encoding.CATEGORIES
          && old.crosses().stream().noneMatch(x -> x.first() == place || x.second() == place)) {
        columns.set(c, column.withReference(null));
        IntStream.range(starts[c] + reference, places.length).forEach(j -> places[j]++);
        size++;
      }
    }
    if (size == old.size()) {
      return new ExplicitReferences(original, places);
    }
    Architecture wider = Architecture.linear(shape.loss(), size, 1, shape.intercept());
    double[] x = original.parameters();
    double[] parameters = new double[wider.size()];
    IntStream.range(0, places.length).forEach(j -> parameters[places[j]] = x[j]);
    System.arraycopy(x, places.length, parameters, size, x.length - places.length);
    FeatureMapping mapping =
        new FeatureMapping(
            old.kind(),
            size,
            0,
            columns,
            old.hashBits(),
            old.crosses(),
            List.of(),
            old.headerless(),
            old.rules());
    return new ExplicitReferences(
        new Model(
            wider,
            parameters,
            mapping,
            original.labels(),
            original.provenance(),
            original.offsets(),
            null),
        places);
  }

  /** From a value for each of this model's features, those of the original's. */
  public double[] ofOriginal(double[] values) {
    return Arrays.stream(places).mapToDouble(place -> values[place]).toArray();
  }
}
