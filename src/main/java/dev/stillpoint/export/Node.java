package dev.stillpoint.export;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step in scoring a row. Its value is a text, a truth, or {@link #width} numbers.
 *
 * <p>NaN, which SQL writes as NULL, stands for no number. Every step from numbers to numbers passes
 * it on, so a refused row ends with no prediction. Steps are shared, so tell them apart by
 * identity. Where widths differ, a single number stands for as many copies as are needed.
 */
@SuppressWarnings("ArrayRecordComponent")
sealed interface Node {
  default int width() {
    return 1;
  }

  /** The nodes among its components, in their order. */
  default List<Node> operands() {
    List<Node> operands = new ArrayList<>();
    for (RecordComponent component : getClass().getRecordComponents()) {
      try {
        Object value = component.getAccessor().invoke(this);
        if (value instanceof Node node) {
          operands.add(node);
        } else if (value instanceof List<?> items
            && !items.isEmpty()
            && items.get(0) instanceof Node) {
          items.forEach(item -> operands.add((Node) item));
        }
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
    return operands;
  }

  /** One of the user's columns. */
  sealed interface Input extends Node {
    String column();
  }

  /** A column as it is, to be copied beside the prediction. */
  record Kept(String column) implements Input {}

  /** A column as text. A null cell is the empty text. */
  record TextInput(String column) implements Input {}

  /**
   * A column of numbers, with NaN for a gap.
   *
   * @param date whether the numbers are days since 1970-01-01 00:00 UTC
   * @param typed whether a typed cell means what it says. A bare 12 among percentages does not
   * @param written for a target whose column may hold text, the number that the text spells: NaN
   *     for a gap, and infinity if it spells none
   */
  record NumberInput(String column, boolean date, boolean typed, Node written) implements Input {}

  /**
   * The sum over j of an array's entry j times row j of the weights. NaN if the array has another
   * length.
   *
   * @param names of the positions, for people to read; perhaps empty
   * @param fills what stands for a gap at each position; empty if a gap gives NaN
   */
  record ArrayInput(
      String column,
      int length,
      List<String> names,
      List<Double> fills,
      int width,
      double[] weights)
      implements Input {}

  /** As {@link String#strip}. */
  record Trim(Node text) implements Node {}

  /** Each letter in lower case. What becomes of a dotted I or a final sigma does not matter. */
  record Lower(Node text) implements Node {}

  /** Whether the whole text fits a pattern, which RE2, Java and PostgreSQL all read alike. */
  record Matches(Node text, String pattern) implements Node {}

  /**
   * The number that a text spells with a point or a comma for its decimal mark; 0 for -0. NaN
   * unless the condition holds, which vouches for the spelling.
   */
  record Parse(Node condition, Node text) implements Node {}

  record Constant(double... values) implements Node {
    @Override
    public int width() {
      return values.length;
    }
  }

  record IsNaN(Node number) implements Node {}

  /** False for NaN. */
  record Above(Node number, double bound) implements Node {}

  record Not(Node condition) implements Node {}

  record And(Node first, Node second) implements Node {}

  /** Chooses between two texts, or between numbers. */
  record If(Node condition, Node then, Node otherwise) implements Node {
    @Override
    public int width() {
      return Math.max(then.width(), otherwise.width());
    }
  }

  /** A look-up of its first operand. */
  sealed interface Table extends Node {
    String name();

    double[] values();

    Node otherwise();

    default Node key() {
      return operands().get(0);
    }
  }

  /**
   * Row i of the values, some of which may be NaN, where the text is key i.
   *
   * @param name what the table is of, for people to read
   * @param keys distinct, and at least one
   */
  record TextTable(
      String name, Node text, List<String> keys, int width, double[] values, Node otherwise)
      implements Table {}

  /** The same for a number. NaN gives NaN. */
  record NumberTable(
      String name, Node number, double[] keys, int width, double[] values, Node otherwise)
      implements Table {}

  /** Row i of the values, where i of the ascending edges lie strictly below the number. */
  record Bins(String name, Node number, double[] edges, int width, double[] values)
      implements Node {}

  record Sum(List<Node> terms) implements Node {
    @Override
    public int width() {
      return terms.stream().mapToInt(Node::width).max().orElseThrow();
    }
  }

  record Product(Node first, Node second) implements Node {
    @Override
    public int width() {
      return Math.max(first.width(), second.width());
    }
  }

  /** The sum over j of the input's number j times row j of the weights. */
  record Dense(Node input, int width, double[] weights) implements Node {}

  record Apply(Formula formula, Node input) implements Node {
    @Override
    public int width() {
      return input.width();
    }
  }

  /** All but the last act on each number alone. */
  enum Formula {
    /** NaN for an infinity, and otherwise the number. */
    FINITE,
    /** Minus infinity at 0, and NaN below. */
    LOG,
    /** sign(x) ln(1 + |x|) */
    SIGNED_LOG,
    EXP,
    /** 1 / (1 + exp(-x)) */
    SIGMOID,
    TANH,
    /** ln(1 + exp(x)) */
    SOFTPLUS,
    RELU,
    SOFTMAX
  }

  /** The largest number, of which SQL makes a softmax and a choice. */
  record Largest(Node input) implements Node {}

  /** The first place of the largest number, from 0. */
  record ArgMax(Node input) implements Node {}

  /** A step that needs more of a target than look-ups and arithmetic. */
  sealed interface TextWork extends Node {
    /** Whose cells it works on, for a target's refusal. */
    String column();
  }

  /** A text that is the same in every row. */
  record Literal(String column, String text) implements TextWork {}

  /** The text with each match of a pattern replaced, where $1 is the first group. */
  record Replace(String column, Node text, String pattern, String with) implements TextWork {}

  /** The digits of a whole number of at most 15 of them, after its sign; else the empty text. */
  record Digits(String column, Node number) implements TextWork {}

  /** The days since 1970 of a time with its zone in ISO 8601; infinity if there is no such day. */
  record Days(String column, Node text) implements TextWork {}

  /** The CRC-32 of the prefix and the text, in UTF-8. */
  record Checksum(String column, String prefix, Node text) implements TextWork {}

  /** The hash bucket of one checksum or of two, as {@code FeatureIndex} defines it. */
  record Bucket(String column, List<Node> checksums, int bits) implements TextWork {}

  /**
   * Within a {@link SumOver}, each word of a text in turn, and each run of up to so many words with
   * spaces between. A text without a word has the empty text as its only one. Some come twice.
   */
  record Word(String column, Node text, int longestRun) implements TextWork {}

  /**
   * The sum of a term over the distinct values of some keys, which are made from words.
   *
   * @param term it depends on the words only through the keys
   */
  record SumOver(String column, List<Node> keys, Node term) implements TextWork {
    @Override
    public int width() {
      return term.width();
    }
  }

  /**
   * A model's whole path.
   *
   * @param inputs the columns in the model's order; one comes twice if it is both text and an
   *     offset
   * @param prediction a number; or if there are classes, the place of one
   * @param probabilities one for each class, if the model gives them
   */
  record Outputs(
      List<Node> inputs, Node prediction, List<String> classes, @Nullable Node probabilities) {}
}
