package dev.stillpoint.ml;

import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import scala.Option;

/** A saved model stage: Spark's {@code metadata/}, and a {@code model/} like that of any run. */
final class StageFiles {
  private static final String MODEL = "model";

  private StageFiles() {}

  static MLWriter writer(Params stage, Model model) {
    return new MLWriter() {
      @Override
      public void saveImpl(String path) {
        DefaultParamsWriter.saveMetadata(stage, path, sparkSession());
        try {
          Storage.write(model, new Path(path, MODEL), sc().hadoopConfiguration());
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }

  /** Creates a stage, gives it the stored parameters, and then finishes it. */
  static <S extends Params> MLReader<S> reader(
      Class<S> type, BiFunction<String, Model, S> create, UnaryOperator<S> finish) {
    return new MLReader<>() {
      @Override
      public S load(String path) {
        DefaultParamsReader.Metadata metadata =
            DefaultParamsReader.loadMetadata(path, sparkSession(), type.getName());
        try {
          Model model = Storage.read(new Path(path, MODEL), sc().hadoopConfiguration());
          S stage = create.apply(metadata.uid(), model);
          metadata.getAndSetParams(stage, Option.empty());
          return finish.apply(stage);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }
}
