package dev.stillpoint.input;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import dev.stillpoint.features.FeatureMapping;
import dev.stillpoint.model.Labels;
import dev.stillpoint.objective.Loss;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to make of the rows.
 *
 * @param labelKind null if labels are not read
 * @param labels the labels to accept; null to learn them from the data
 * @param mapping the features to produce; null to learn them from the data
 * @param keep columns whose text is carried along
 */
@DefaultSerializer(JavaSerializer.class)
public record ReadTarget(
    Labels.@Nullable Kind labelKind,
    @Nullable Labels labels,
    @Nullable FeatureMapping mapping,
    List<String> keep)
    implements Serializable {

  public static ReadTarget learning(Labels.Kind labelKind) {
    return new ReadTarget(labelKind, null, null, List.of());
  }

  public static ReadTarget under(
      FeatureMapping mapping, @Nullable Labels labels, List<String> keep) {
    return new ReadTarget(
        labels == null ? null : labels.kind(), labels, mapping, List.copyOf(keep));
  }

  public static Labels.Kind labelKindOf(Loss loss) {
    if (loss.isRegression()) {
      return Labels.Kind.NUMERIC;
    }
    return loss.isBinary() ? Labels.Kind.BINARY : Labels.Kind.MULTICLASS;
  }

  public ReadTarget withMapping(FeatureMapping learnt) {
    return new ReadTarget(labelKind, labels, learnt, keep);
  }
}
