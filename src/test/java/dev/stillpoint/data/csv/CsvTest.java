package dev.stillpoint.data.csv;

import static dev.stillpoint.data.dataset.Loading.examples;
import static dev.stillpoint.data.dataset.Loading.load;
import static dev.stillpoint.data.dataset.Loading.loader;
import static dev.stillpoint.data.dataset.Loading.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.Setting;
import dev.stillpoint.data.dataset.Loading;
import dev.stillpoint.data.dataset.Loading.Example;
import dev.stillpoint.data.dataset.PackedDataset;
import dev.stillpoint.data.dataset.ScoringBlock;
import dev.stillpoint.data.dataset.ScoringData;
import dev.stillpoint.data.input.ReadOptions;
import dev.stillpoint.model.features.Cells;
import dev.stillpoint.model.features.ColumnMapping;
import dev.stillpoint.model.features.FeatureIndex;
import dev.stillpoint.model.features.FeatureMapping;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables as people save them. */
class CsvTest {
  private static final List<Example> ROWS =
      List.of(Example.of(1, 1.5, 2), Example.of(-1, -3, 0), Example.of(1, 0.25, 4));

  private final Path folder;

  CsvTest(@TempDir Path folder) {
    this.folder = folder;
  }

  private String write(CharSequence text) throws IOException {
    return Loading.write(folder.resolve("table.csv"), text);
  }

  private static String rows(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).collect(Collectors.joining("\n", "", "\n"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\uFEFFa\tb\tLabel\r\n1.5\t2\t1\r\n\t\t\r\n-3\t0\t0\r\n.25\t4\t1",
        "a | b | y\r 1.5 | \"2\" | 1\r\u22123 | 0 | 0\r0.25 | 4 | 1\r",
        "sep=;\na;b;target\n1,5;2;1,0\n-3;0;0,0\n0,25;4;1,0\n",
        "Sales, north, 2024, final\nRows,3\n,,\na,b,class\n1.5,2,1\n-3,0,0\n0.25,4,1\n",
        "Inputs,Inputs,\na,b,label\n1.5,2,1\n-3,0,0\n0.25,4,1\n",
        "a,b,label\n1.5,2,1,\n-3,0,0,\n0.25,4,1,\n",
        ",a,name,b,note,label,\n0,1.5,ann,2,x,1,\n1,-3,bo,0,x,0,\n2,0.25,cy,4,x,1,\n",
        "Report,,,,,,,\na,b,label,,,,,\n1.5,2,1,,,,,\n-3,0,0,,,,,\n0.25,4,1,,,,,\n",
        "userId,a,b,label\n7,\"1,5\",2,1\n9,-3,0,0\n8,\"0,25\",4,1\n"
      })
  void layoutDoesNotChangeTheRows(String text) throws IOException {
    try (PackedDataset data = load(write(text))) {
      assertThat(data.mapping().names()).containsExactly("a", "b");
      assertThat(examples(data)).isEqualTo(ROWS);
    }
  }

  @Test
  void eachFileHasItsOwnHeader() throws IOException {
    Loading.write(folder.resolve("1.csv"), "a,b,label\n");
    Loading.write(folder.resolve("2.csv.gz"), "a,b,label\n1.5,2,1\n");
    Loading.write(folder.resolve("3.csv"), "\n");
    Loading.write(folder.resolve("4.csv"), "LABEL;B;A;new\n0;0;-3;8\n1;4;0,25;9\n");
    try (PackedDataset data =
        load(folder.toString(), ReadOptions.DEFAULTS.with(Setting.EXCLUDE, List.of("new")))) {
      assertThat(data.notes())
          .anyMatch(note -> note.matches("A column has missing values.*'new' in .*"));
      assertThat(examples(data)).isEqualTo(ROWS);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a,label/1,1/2,0/two,1/4,/5,1,1 | line 4: column 'a' takes numbers, but holds 'two'",
        "a,label/1,1/2,/3,0/4,0/x,1 | line 3: the label is missing",
        "a,label/\"1,000\",1/\"2,500\",0 | line 2: column 'a' takes numbers",
        "a,b,label/1,\"x/y\",1/2,\"z,0/3,z,1 | line 4: a quote opens here",
        "a,b,label/1,x,1/2,\"x\"y\",0 | line 3: a quoted field has a stray quote",
        "a,b,label/1,2,1/1,2,0/1,2 | line 4: the row has 2 fields, the header has 3",
        "a,label/1,2,1/1,2,0/1,2,0 | line 2: the row has 3 fields, the header has 2",
        "a;label/1.200;1/7;0 | line 2: column 'a' takes numbers, but holds '1.200'",
        "name,a,label/x,1,1/y,2,0/Total,3,1/z,7,0 | line 5: the row is below the totals in line 4",
        "a,a,label/1,2,1 | line 1: the header has 'a' twice",
        "a,churn/1,1/2,0 | with --label. The columns are 'a', 'churn'.",
        "class,target/1,1/2,0 | with --label",
        "5,1/3,0/4,1 | add --no-header",
        "a,label | has no rows"
      })
  void firstFaultIsNamed(String lines, String message) throws IOException {
    assertThat(refusal(write(lines.replace('/', '\n') + "\n"))).contains("table.csv", message);
  }

  @Test
  void otherEncodingsAreRefused() throws IOException {
    Path file = folder.resolve("latin.csv");
    Files.writeString(file, "a,label\nx,1\ncaf\u00e9,0\n", StandardCharsets.ISO_8859_1);
    assertThat(refusal(file.toString())).contains("line 3", "UTF-8");
  }

  @Test
  void quotedLineBreaksSurviveAnyCut() throws IOException {
    SplittableRandom random = new SplittableRandom(3);
    List<String> pieces = List.of("\n", "\n7,x\n", "\"", ",", "\n\"\"", "word");
    List<List<String>> notes = new ArrayList<>();
    StringBuilder text = new StringBuilder("a,note\n");
    for (int row = 0; row < 60; row++) {
      String note =
          random
              .ints(row == 30 ? 300 : 4, 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining("", "<", ">"));
      boolean bare = row % 7 == 0;
      notes.add(List.of("" + row, bare ? "5\" disk" : note));
      text.append(row).append(bare ? ",5\" disk\n" : ",\"" + note.replace("\"", "\"\"") + "\"\n");
    }
    FeatureMapping mapping = FeatureMapping.table(List.of(ColumnMapping.number("a", 0)), 0);
    for (int partitions : new int[] {1, 3, 23}) {
      try (ScoringData data =
          loader(ReadOptions.DEFAULTS.partitions(partitions))
              .loadForScoring(write(text), mapping, null, List.of("A", "note"))) {
        assertThat(data.blocks().collect()).flatMap(ScoringBlock::kept).isEqualTo(notes);
      }
    }
  }

  @Test
  void optionsAssignTheColumns() throws IOException {
    String path =
        write("id,zip,size,w,won\n1,7,big,2,n\n2,7.0,3,0.5,y\n3,007,NA,1,n\n4,7,big,1,n\n");
    var options =
        ReadOptions.DEFAULTS
            .with(Setting.LABEL, "WON")
            .with(Setting.WEIGHT, "w")
            .with(Setting.CATEGORICAL, List.of("zip"));
    try (PackedDataset data = load(path, options)) {
      assertThat(data.mapping().names())
          .containsExactly("zip=007", "zip=7", "size=(missing)", "size=3", "size=big");
      assertThat(examples(data)).extracting(Example::weight).containsExactly(2.0, 0.5, 1.0, 1.0);
      assertThat(data.notes()).anyMatch(note -> note.contains("row id: 'id'"));
    }
    try (PackedDataset data = load(path, options.with(Setting.FEATURES, List.of("id")))) {
      assertThat(data.mapping().names()).containsExactly("id");
    }
    assertThat(refusal(path, options.with(Setting.EXCLUDE, List.of("sise"))))
        .contains("'sise'", "--exclude");
    assertThat(
            refusal(
                write("a,w,y\n1,1,1\n2,-1,0\n"), ReadOptions.DEFAULTS.with(Setting.WEIGHT, "w")))
        .contains("line 3", "weight");
  }

  @Test
  void mappingDoesNotDependOnThePartitions() throws IOException {
    SplittableRandom random = new SplittableRandom(4);
    String path =
        write(
            "a,kind,label\nNA,k0,1\n"
                + rows(500, i -> 1e9 * random.nextGaussian() + ",k" + i % 9 + "," + i % 2));
    try (PackedDataset one = load(path, ReadOptions.DEFAULTS.partitions(1));
        PackedDataset many = load(path, ReadOptions.DEFAULTS.partitions(9))) {
      assertThat(many.mapping()).isEqualTo(one.mapping());
      assertThat(many.fingerprint()).isEqualTo(one.fingerprint());
    }
  }

  @Test
  void collidingHashesAddUp() throws IOException {
    String path =
        write(
            "a,b,c,label\n"
                + rows(20, i -> "x" + i % 2 + ",y" + i % 3 + ",z" + i % 5 + "," + i % 2));
    try (PackedDataset data = load(path, ReadOptions.DEFAULTS.with(Setting.HASH_BITS, 1))) {
      assertThat(data.mapping().names()).containsExactly("hash:0", "hash:1");
      assertThat(examples(data))
          .allMatch(row -> row.values().values().stream().mapToDouble(v -> v).sum() == 3);
    }
  }

  @Test
  void scoringCountsUnseenCategoriesAndGaps() throws IOException {
    var mapping =
        FeatureMapping.table(
            List.of(
                ColumnMapping.number("a", 9), ColumnMapping.categorical("plan", List.of("pro"))),
            0);
    try (ScoringData data =
        loader(ReadOptions.DEFAULTS)
            .loadForScoring(write("PLAN,a\nnew,1\nPRO,?\n"), mapping, null, List.of())) {
      assertThat(Loading.values(examples(data)))
          .isEqualTo(Loading.values(List.of(Example.of(0, 1), Example.of(0, 9, 1))));
      assertThat(data.unseenCategories()).isEqualTo(1);
      assertThat(data.notes()).hasSize(2).anyMatch(note -> note.contains("'new' in column 'plan'"));
    }
  }

  @Test
  void aWordThatStartsSeveralRowsIsNoTotal() throws IOException {
    try (PackedDataset data = load(write("grade,label\nAverage,1\nGood,0\nAverage,0\n"))) {
      assertThat(data.mapping().names()).containsExactly("grade=Average", "grade=Good");
    }
  }

  @Test
  void aTimeOfDayDoesNotMakeATableLibsvm() throws IOException {
    String text = "label\tat\n1\t10:30\n0\t11:00\n0\t10:30\n";
    try (PackedDataset data = load(Loading.write(folder.resolve("export.txt"), text))) {
      assertThat(data.mapping().names()).containsExactly("at=10:30", "at=11:00");
    }
  }

  @Test
  void aCommonPlaceholderDoesNotTurnNumbersIntoCategories() throws IOException {
    String path = write("a,label\n" + rows(60, i -> (i % 3 == 0 ? i + ".5" : "-") + "," + i % 2));
    assertThat(refusal(path)).contains("line 3: column 'a' takes numbers, but holds '-'");
    try (PackedDataset data =
        load(path, ReadOptions.DEFAULTS.with(Setting.CATEGORICAL, List.of("a")))) {
      assertThat(data.features()).isEqualTo(21);
    }
  }

  @Test
  void doubtfulColumnsAreNoted() throws IOException {
    String path = write("shop_id,plan,label\n7,Pro,1\n7,pro,0\n8,Pro,0\n");
    try (PackedDataset data = load(path)) {
      assertThat(data.mapping().names()).containsExactly("shop_id", "plan=Pro");
      assertThat(examples(data)).allMatch(row -> row.values().containsKey(1));
      assertThat(data.notes())
          .anyMatch(note -> note.contains("taken as a number: 'shop_id'"))
          .anyMatch(note -> note.contains("letter case count as one in 'plan'"));
    }
    try (PackedDataset data =
        load(path, ReadOptions.DEFAULTS.with(Setting.CATEGORICAL, List.of("plan")))) {
      assertThat(data.mapping().names()).containsExactly("shop_id", "plan=Pro", "plan=pro");
      assertThat(new FeatureIndex(data.mapping()).encoder(1).key("PRO")).isEqualTo(-1);
    }
  }

  @Test
  void aFileWithoutAHeaderNeedsTheOption() throws IOException {
    String tables = "src/test/resources/inputs/tables/";
    List<String> lines = Files.readAllLines(Path.of(tables, "no-header.tsv"));
    Loading.write(folder.resolve("1.tsv"), String.join("\n", lines.subList(0, 95)));
    Loading.write(folder.resolve("2.tsv"), lines.get(95));
    try (PackedDataset plain = load(tables + "plain.csv");
        PackedDataset bare =
            load(
                folder.toString(),
                ReadOptions.DEFAULTS.with(Setting.NO_HEADER, true).with(Setting.LABEL, "c1"))) {
      assertThat(examples(bare)).isEqualTo(examples(plain));
      assertThat(bare.mapping().names()).containsExactly("c2", "c3", "c4");
    }
    assertThat(refusal(tables + "no-header.tsv", ReadOptions.DEFAULTS.with(Setting.LABEL, "0")))
        .contains("line 1: this row reads as data", "no-header");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true | 1,5,,68fd1e64/0,3,2,05db9164/0,9,,68fd1e64",
        "true | p,x,s/e,x,y/e,b,s/p,x,y",
        "true | 5.1,3.5,setosa/4.9,3.0,setosa/6.4,3.2,versicolor",
        "false | colour,size,class/red,big,yes/colour,size,class/red,small,no",
        "false | 0,1,2/0.5,1,0/1.5,2,1/0,3,1",
        "false | land,2019,2020,kind/A,1.5,2,x/B,3,4,y/C,2,2,x",
        "false | 1,2,label/1,2,0/2,1,1"
      })
  void aHeaderIsToldFromData(boolean data, String text) {
    List<List<String>> rows =
        Arrays.stream(text.split("/")).map(row -> List.of(row.split(",", -1))).toList();
    assertThat(Headers.readsAsData(rows.get(0), rows.subList(1, rows.size()), Cells::number))
        .isEqualTo(data);
  }
}
