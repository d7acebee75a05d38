package dev.stillpoint.report;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.function.UnaryOperator;

/** JSON as summaries use it: indented, and with null for a number that is not finite. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  /** A map, a list or a record as a tree. */
  public static JsonNode tree(Object value) {
    return MAPPER.valueToTree(value);
  }

  public static JsonNode parse(byte[] utf8) throws IOException {
    return MAPPER.readTree(utf8);
  }

  /** A number of a tree; NaN where it is null or absent. */
  public static double number(JsonNode parent, String field) {
    return parent.path(field).isNumber() ? parent.path(field).doubleValue() : Double.NaN;
  }

  /** Replaces each text value of a tree, in place. */
  public static JsonNode editText(JsonNode tree, UnaryOperator<String> edit) {
    if (tree instanceof ObjectNode object) {
      object
          .fieldNames()
          .forEachRemaining(name -> object.set(name, editText(object.get(name), edit)));
    } else if (tree instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, editText(array.get(i), edit));
      }
    }
    return tree.isTextual() ? TextNode.valueOf(edit.apply(tree.textValue())) : tree;
  }

  public static String text(Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator plain = MAPPER.createGenerator(text).useDefaultPrettyPrinter()) {
      MAPPER.writeValue(new FiniteNumbers(plain), value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static final class FiniteNumbers extends JsonGeneratorDelegate {
    FiniteNumbers(JsonGenerator plain) {
      super(plain, false);
    }

    @Override
    public void writeNumber(double value) throws IOException {
      if (Double.isFinite(value)) {
        super.writeNumber(value);
      } else {
        writeNull();
      }
    }
  }
}
