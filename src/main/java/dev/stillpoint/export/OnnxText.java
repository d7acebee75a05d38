package dev.stillpoint.export;

import static dev.stillpoint.export.OnnxGraph.ROWS;

import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Steps on a column of texts, of shape [rows, 1]. They use only ONNX's standard operators, and no
 * locale of the machine that runs them.
 */
final class OnnxText {
  private static final String OTHER_SPACE =
      Patterns.characters(c -> c != ' ' && Character.isWhitespace(c));

  /** Fits a text from which {@link #trim} did not take all the white space. */
  static final String UNTRIMMED = "%1$s%2$s*|%2$s*%1$s".formatted(OTHER_SPACE, Patterns.ANY);

  /** The capitals beyond ASCII. The path itself deals with those that a normal form changes. */
  private static final int[] CAPITALS =
      IntStream.rangeClosed(0x80, Character.MAX_CODE_POINT)
          .filter(c -> Character.toLowerCase(c) != c && !Unicode.isDoubtful(c))
          .toArray();

  private final OnnxGraph graph;

  OnnxText(OnnxGraph graph) {
    this.graph = graph;
  }

  String matches(String text, String pattern) {
    return graph.op("RegexFullMatch", Map.of("pattern", pattern), text);
  }

  /** Without spaces at its ends. */
  String trim(String text) {
    return piece(text, graph.twoOutputs("StringSplit", Map.of("maxsplit", 0), text).get(0), 0);
  }

  /** With the first occurrence of one text replaced by another. */
  String replace(String text, String old, String with) {
    List<String> split =
        graph.twoOutputs("StringSplit", Map.of("delimiter", old, "maxsplit", 1), text);
    String head = graph.op("StringConcat", piece(text, split.get(0), 0), graph.scalar(with));
    String joined = graph.op("StringConcat", head, piece(text, split.get(0), 1));
    return graph.op("Where", graph.op("Greater", split.get(1), graph.scalar(1)), joined, text);
  }

  /** A split is only as wide as its rows need, so empty pieces are added before one is taken. */
  private String piece(String text, String pieces, int place) {
    String empty = graph.op("Expand", graph.vector(List.of("")), graph.op("Shape", text));
    String flat = graph.op("Flatten", pieces);
    String padded = graph.op("Concat", Map.of("axis", 1), flat, empty, empty);
    return graph.op("Gather", Map.of("axis", 1), padded, graph.vector(List.of(place)));
  }

  /** With A to Z in lower case, which is what the locale C does on every machine. */
  String lower(String text) {
    // The normaliser takes one dimension, and at least one text.
    String last = graph.vector(List.of(-1));
    String flat = graph.op("Reshape", text, last);
    String padded = graph.op("Concat", Map.of("axis", 0), flat, graph.vector(List.of("a")));
    Map<String, ?> how =
        Map.of("case_change_action", "LOWER", "is_case_sensitive", 1, "locale", "C");
    String lower = graph.op("StringNormalizer", how, padded);
    String rows = graph.op("Slice", lower, graph.vector(List.of(0)), last);
    return graph.op("Unsqueeze", rows, last);
  }

  /** The capitals beyond ASCII whose lower case is in one of some texts. */
  static List<Integer> capitalsOf(List<String> texts) {
    BitSet letters = new BitSet();
    texts.forEach(text -> text.codePoints().forEach(letters::set));
    return IntStream.of(CAPITALS)
        .filter(c -> letters.get(Character.toLowerCase(c)))
        .boxed()
        .toList();
  }

  /** With these capitals in lower case. A loop replaces one of each, while any row has one. */
  String lower(String text, List<Integer> capitals) {
    if (capitals.isEmpty()) {
      return text;
    }
    BitSet set = new BitSet();
    capitals.forEach(set::set);
    String pattern = Patterns.containing(Patterns.characters(set::get));
    OnnxGraph body = graph.body();
    OnnxText turn = new OnnxText(body);
    body.input(body.fresh("turn"), DataType.INT64);
    body.input(body.fresh("goes_on"), DataType.BOOL);
    String lower = body.input(body.fresh("text"), DataType.STRING, ROWS, 1);
    for (int c : capitals) {
      lower =
          turn.replace(lower, Character.toString(c), Character.toString(Character.toLowerCase(c)));
    }
    body.output(body.fresh("goes_on"), turn.anyMatches(lower, pattern), DataType.BOOL);
    body.output(body.fresh("text"), lower, DataType.STRING, ROWS, 1);
    return graph.op("Loop", Map.of("body", body), "", anyMatches(text, pattern), text);
  }

  private String anyMatches(String text, String pattern) {
    String found = graph.cast(matches(text, pattern), DataType.INT64);
    return graph.cast(graph.op("ReduceSum", Map.of("keepdims", 0), found), DataType.BOOL);
  }
}
