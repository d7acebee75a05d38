package dev.stillpoint.data.dataset;

import static dev.stillpoint.data.dataset.Loading.examples;
import static dev.stillpoint.data.dataset.Loading.load;
import static dev.stillpoint.data.dataset.Loading.loader;
import static dev.stillpoint.data.dataset.Loading.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.Setting;
import dev.stillpoint.TestSpark;
import dev.stillpoint.data.dataset.Loading.Example;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.data.sql.FrameColumns;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.model.Labels;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parquet files and DataFrames. */
class FramesTest {
  private static final Row FIRST = RowFactory.create(Vectors.dense(1, 0, 2), 0, 1.0);
  private static final Row SECOND =
      RowFactory.create(Vectors.sparse(3, new int[] {1}, new double[] {5}), 3, 2.0);

  private static Dataset<Row> frame(Row... rows) {
    StructType schema =
        new StructType().add("v", SQLDataTypes.VectorType()).add("label", "int").add("w", "double");
    return TestSpark.session().createDataFrame(List.of(rows), schema);
  }

  private static TrainingData loadFrame(Row... rows) {
    return loader(ReadOptions.DEFAULTS)
        .load(frame(rows), new FrameColumns("v", "label", "w"), null, Validation.NONE);
  }

  @Test
  void classIsTheLabelsValue() {
    try (TrainingData data = loadFrame(FIRST, SECOND)) {
      assertThat(data.training().labels().classes()).containsExactly("0", "1", "2", "3");
      assertThat(examples(data.training()))
          .containsExactly(Example.of(0, 1, 0, 2), new Example(3, 2, Map.of(1, 5.0)));
    }
    try (TrainingData data = loadFrame(FIRST)) {
      assertThat(data.training().labels().kind()).isEqualTo(Labels.Kind.BINARY);
    }
  }

  @Test
  void badRowsOfAFrameAreNamed() {
    assertThat(refusal(() -> loadFrame(FIRST, RowFactory.create(Vectors.dense(1, 2), 1, 1.0))))
        .contains("row 1 of partition 1", "has 2 features, not 3");
    assertThat(refusal(() -> loadFrame(RowFactory.create(Vectors.dense(1, 2), -1, 1.0))))
        .contains("not a class number");
  }

  @Test
  void parquetMayHoldVectors(@TempDir Path folder) throws IOException {
    String path = folder.resolve("vectors").toString();
    frame(FIRST, SECOND).drop("w").write().parquet(path);
    try (PackedDataset data = load(path)) {
      assertThat(data.mapping()).isEqualTo(FeatureMapping.vector(3));
      assertThat(examples(data)).containsExactly(Example.of(-1, 1, 0, 2), Example.of(1, 0, 5));
    }
    Path damaged = Files.writeString(folder.resolve("cut.parquet"), "PAR1 and then nothing");
    assertThat(refusal(damaged.toString())).contains("cannot be read as Parquet");
  }

  /** Spark itself reads the largest file first. */
  @Test
  void parquetRowsComeByFileNameAndPosition(@TempDir Path folder) {
    String path = folder.resolve("a table [1]").toString();
    TestSpark.session()
        .range(1, 301, 1, 1)
        .selectExpr(
            "cast(id as decimal(9, 2)) as `a.b`",
            "if(id = 200, null, id % 2 = 0) as label",
            "id % 2 as other",
            "if(id < 9, 'early', 'late') as part")
        .write()
        .partitionBy("part")
        .parquet(path);
    assertThat(refusal(path)).contains("part=late", "row 192: the label is missing");
    assertThat(refusal(path, ReadOptions.DEFAULTS.with(Setting.LABEL, "a.b")))
        .contains("part=early", "row 3: a third label");
    List<Example> expected =
        IntStream.range(1, 301)
            .mapToObj(i -> Example.of(i % 2 * 2 - 1, i, i < 9 ? 1 : 0, i < 9 ? 0 : 1))
            .toList();
    var options =
        ReadOptions.DEFAULTS
            .with(Setting.LABEL, "other")
            .with(Setting.EXCLUDE, List.of("label"))
            .partitions(3);
    try (PackedDataset data = load(path, options);
        ScoringData scoring =
            loader(ReadOptions.DEFAULTS)
                .loadForScoring(path, data.mapping(), data.labels(), List.of())) {
      assertThat(data.mapping().names()).containsExactly("a.b", "part=early", "part=late");
      assertThat(examples(data)).isEqualTo(expected);
      assertThat(examples(scoring)).isEqualTo(expected);
    }
  }

  @Test
  void aColumnOfOnlySomeParquetFilesIsKept(@TempDir Path folder) {
    var rows = TestSpark.session().range(0, 4, 1, 1).selectExpr("id * 2 as a", "id % 2 as label");
    rows.write().parquet(folder.resolve("day=1").toString());
    rows.selectExpr("*", "a + 1 as b").write().parquet(folder.resolve("day=2").toString());
    try (PackedDataset data = load(folder.toString())) {
      assertThat(data.mapping().names()).contains("a", "b");
      assertThat(data.notes()).anyMatch(note -> note.contains("'b' (4 rows)"));
    }
  }

  /** The frames' partitions are finer, coarser, nearly right, empty in part, and all in one. */
  @ParameterizedTest
  @CsvSource({"7,3,false", "2,5,false", "4,2,false", "9,2,true", "1,8,false"})
  void everyRowIsDealtOutOnceAndInOrder(int source, int partitions, boolean gaps) {
    Dataset<Row> ids =
        TestSpark.session().range(0, 405, 1, source).where(gaps ? "id > 140" : "id > 3").toDF();
    Dataset<Row> rows =
        new VectorAssembler().setInputCols(new String[] {"id"}).setOutputCol("v").transform(ids);
    try (TrainingData data =
        loader(ReadOptions.DEFAULTS.partitions(partitions))
            .load(rows, new FrameColumns("v", "id", null), Losses.SQUARED, Validation.NONE)) {
      List<Example> expected =
          IntStream.range(gaps ? 141 : 4, 405).mapToObj(i -> Example.of(i, i)).toList();
      assertThat(examples(data.training())).isEqualTo(expected);
      double even = (double) expected.size() / partitions;
      assertThat(data.training().infos())
          .hasSize(partitions)
          .allMatch(shard -> Math.abs(shard.rows() - even) <= 0.1 * even + 1);
    }
  }
}
