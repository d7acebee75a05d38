package dev.stillpoint.ml.stage;

import dev.stillpoint.model.Locations;
import dev.stillpoint.model.Model;
import dev.stillpoint.model.Storage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.ml.param.Params;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.DefaultParamsWriter;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.ml.util.MLWriter;
import scala.Option;

/**
 * A saved stage: Spark's {@code metadata/}, and for a model a {@code model/} like that of any run.
 * From 4.1 on, a Connect server also keeps each model on its own disk, whatever the default file
 * system is, by {@code saveToLocal} and {@code loadFromLocal}.
 */
public final class StageFiles {
  private static final String MODEL = "model";
  private static final String METADATA = "metadata";

  private StageFiles() {}

  public static Path local(String folder) {
    return new Path(new File(folder).toURI());
  }

  public static MLWriter writer(Params stage, Model model) {
    return new MLWriter() {
      @Override
      public void saveImpl(String path) {
        DefaultParamsWriter.saveMetadata(stage, path, sparkSession());
        writeModel(Locations.path(path));
      }

      @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"})
      public void saveToLocal(String path) throws IOException {
        writeModel(local(path));
        String metadata = DefaultParamsWriter.getMetadataToSave(stage, sparkSession());
        Files.writeString(new File(path, METADATA).toPath(), metadata);
      }

      private void writeModel(Path folder) {
        Uncheck.run(
            () -> Storage.write(model, new Path(folder, MODEL), sc().hadoopConfiguration()));
      }
    };
  }

  /** Creates an estimator, and gives it the stored parameters. */
  public static <S extends Params> MLReader<S> reader(Class<S> type, Function<String, S> create) {
    return new MLReader<S>() {
      @Override
      public S load(String path) {
        var metadata = DefaultParamsReader.loadMetadata(path, sparkSession(), type.getName());
        return withParams(create.apply(metadata.uid()), metadata);
      }
    };
  }

  /**
   * Creates a model, gives it the stored parameters, and then finishes it.
   *
   * @param adopt gives it parameters where the folder is a run's, which stores none
   */
  public static <S extends Params> MLReader<S> reader(
      Class<S> type,
      BiFunction<String, Model, S> create,
      Consumer<S> adopt,
      UnaryOperator<S> finish) {
    return new MLReader<S>() {
      @Override
      public S load(String path) {
        Path folder = Locations.path(path);
        Configuration conf = sparkSession().sessionState().newHadoopConf();
        if (Uncheck.get(
            () -> Storage.fileSystem(folder, conf).exists(new Path(folder, METADATA)))) {
          return read(
              DefaultParamsReader.loadMetadata(path, sparkSession(), type.getName()), folder);
        }
        Model model = Uncheck.get(() -> Storage.read(folder, conf));
        S stage = create.apply(Identifiable.randomUID("stillpointModel"), model);
        adopt.accept(stage);
        return finish.apply(stage);
      }

      @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"})
      public Object loadFromLocal(String path) throws IOException {
        String metadata = Files.readString(new File(path, METADATA).toPath());
        return read(DefaultParamsReader.parseMetadata(metadata, type.getName()), local(path));
      }

      private S read(DefaultParamsReader.Metadata metadata, Path folder) {
        Path stored = new Path(folder, MODEL);
        Model model = Uncheck.get(() -> Storage.read(stored, sc().hadoopConfiguration()));
        return finish.apply(withParams(create.apply(metadata.uid(), model), metadata));
      }
    };
  }

  private static <S extends Params> S withParams(S stage, DefaultParamsReader.Metadata metadata) {
    metadata.getAndSetParams(stage, Option.empty());
    return stage;
  }
}
