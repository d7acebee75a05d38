package dev.stillpoint.export;

import ai.onnx.proto.OnnxMl.AttributeProto;
import ai.onnx.proto.OnnxMl.AttributeProto.AttributeType;
import ai.onnx.proto.OnnxMl.GraphProto;
import ai.onnx.proto.OnnxMl.ModelProto;
import ai.onnx.proto.OnnxMl.NodeProto;
import ai.onnx.proto.OnnxMl.OperatorSetIdProto;
import ai.onnx.proto.OnnxMl.TensorProto;
import ai.onnx.proto.OnnxMl.TensorProto.DataType;
import ai.onnx.proto.OnnxMl.ValueInfoProto;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import dev.stillpoint.InputException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** An ONNX graph under construction. A tensor goes by its name, and each operator returns one. */
final class OnnxGraph {
  /** In a shape, the number of rows. */
  static final int ROWS = -1;

  private static final String ML = "ai.onnx.ml";

  /** Protobuf's limit, less room for the keys. */
  private static final long LARGEST = 1_800_000_000;

  private final ModelProto.Builder model = ModelProto.newBuilder();
  private final GraphProto.Builder graph = GraphProto.newBuilder();
  private final Set<String> names;
  private final Map<Object, String> scalars = new HashMap<>();
  private long size;

  /** Takes the names of the inputs and outputs, which no other tensor then gets. */
  OnnxGraph(Collection<String> reserved) {
    this(new HashSet<>(reserved), "stillpoint");
  }

  private OnnxGraph(Set<String> names, String name) {
    this.names = names;
    graph.setName(name);
  }

  /** The body of a loop. It sees this graph's tensors. */
  OnnxGraph body() {
    return new OnnxGraph(names, fresh("body"));
  }

  String fresh(String stem) {
    String name = stem + "_" + names.size();
    return names.add(name) ? name : fresh(stem + "_");
  }

  String input(String name, DataType type, int... shape) {
    graph.addInput(declaration(name, type, shape));
    return name;
  }

  void output(String name, String tensor, DataType type, int... shape) {
    graph.addNodeBuilder().setOpType("Identity").addInput(tensor).addOutput(name);
    graph.addOutput(declaration(name, type, shape));
  }

  private static ValueInfoProto declaration(String name, DataType type, int... shape) {
    var value = ValueInfoProto.newBuilder().setName(name);
    var tensor = value.getTypeBuilder().getTensorTypeBuilder().setElemType(type.getNumber());
    var dimensions = tensor.getShapeBuilder();
    for (int size : shape) {
      if (size == ROWS) {
        dimensions.addDimBuilder().setDimParam("rows");
      } else {
        dimensions.addDimBuilder().setDimValue(size);
      }
    }
    return value.build();
  }

  String op(String type, String... inputs) {
    return op(type, Map.of(), inputs);
  }

  String op(String type, Map<String, ?> attributes, String... inputs) {
    return node(type, attributes, inputs).getOutput(0);
  }

  List<String> twoOutputs(String type, Map<String, ?> attributes, String... inputs) {
    return List.copyOf(node(type, attributes, inputs).addOutput(fresh(type)).getOutputList());
  }

  private NodeProto.Builder node(String type, Map<String, ?> attributes, String... inputs) {
    NodeProto.Builder node = graph.addNodeBuilder().setOpType(type).addOutput(fresh(type));
    new TreeMap<>(attributes).forEach((name, value) -> node.addAttribute(attribute(name, value)));
    return node.addAllInput(List.of(inputs));
  }

  private static AttributeProto.Builder attribute(String name, Object value) {
    AttributeProto.Builder attribute = AttributeProto.newBuilder().setName(name);
    if (value instanceof Number number) {
      return attribute.setType(AttributeType.INT).setI(number.longValue());
    } else if (value instanceof String text) {
      return attribute.setType(AttributeType.STRING).setS(ByteString.copyFromUtf8(text));
    }
    return attribute.setType(AttributeType.GRAPH).setG(((OnnxGraph) value).graph);
  }

  String cast(String tensor, DataType type) {
    return op("Cast", Map.of("to", type.getNumber()), tensor);
  }

  /** The place of each text or number among some keys, or -1. */
  String place(String tensor, List<?> keys) {
    NodeProto.Builder node =
        node("LabelEncoder", Map.of("default_int64", -1), tensor).setDomain(ML);
    var places = node.addAttributeBuilder().setName("values_int64s").setType(AttributeType.INTS);
    LongStream.range(0, keys.size()).forEach(places::addInts);
    TensorProto.Builder listed = tensor(keys);
    AttributeProto.Builder attribute = node.addAttributeBuilder();
    if (listed.getStringDataCount() == 0) {
      attribute.setName("keys_tensor").setType(AttributeType.TENSOR).setT(listed);
    } else { // ONNX Runtime's optimiser fails on a tensor of one text.
      attribute.setName("keys_strings").setType(AttributeType.STRINGS);
      attribute.addAllStrings(listed.getStringDataList());
    }
    return node.getOutput(0);
  }

  /** A text, a double or a whole number, with no dimension. */
  String scalar(Object value) {
    return scalars.computeIfAbsent(value, one -> constant(tensor(List.of(one)).clearDims()));
  }

  /** Texts, doubles or whole numbers, in one dimension. */
  String vector(List<?> values) {
    return constant(tensor(values));
  }

  /** Doubles, row by row. */
  String matrix(double[] values, int width) {
    size += (long) Double.BYTES * values.length;
    if (size > LARGEST) {
      throw new InputException("The model has more weights than the 2 GB of an ONNX file hold.");
    }
    var tensor = TensorProto.newBuilder().setDataType(DataType.DOUBLE_VALUE);
    Arrays.stream(values).forEach(tensor::addDoubleData);
    return constant(tensor.addDims(values.length / width).addDims(width));
  }

  private String constant(TensorProto.Builder tensor) {
    graph.addInitializer(tensor.setName(fresh("constant")));
    return tensor.getName();
  }

  private static TensorProto.Builder tensor(List<?> values) {
    TensorProto.Builder tensor = TensorProto.newBuilder().addDims(values.size());
    for (Object value : values) {
      if (value instanceof String text) {
        tensor.setDataType(DataType.STRING_VALUE).addStringData(ByteString.copyFromUtf8(text));
      } else if (value instanceof Double number) {
        tensor.setDataType(DataType.DOUBLE_VALUE).addDoubleData(number);
      } else {
        tensor.setDataType(DataType.INT64_VALUE).addInt64Data(((Number) value).longValue());
      }
    }
    return tensor;
  }

  /** Puts a list, unless it is empty, into the file's metadata as JSON. */
  void describe(String key, List<String> texts) {
    if (!texts.isEmpty()) {
      String json = new ObjectMapper().valueToTree(texts).toString();
      model.addMetadataPropsBuilder().setKey(key).setValue(json);
    }
  }

  /** The file. Its versions are those of ONNX 1.15, the first with operators on text. */
  byte[] bytes() {
    return model
        .setIrVersion(9)
        .setProducerName("Stillpoint")
        .addOpsetImport(OperatorSetIdProto.newBuilder().setDomain("").setVersion(20))
        .addOpsetImport(OperatorSetIdProto.newBuilder().setDomain(ML).setVersion(4))
        .setGraph(graph)
        .build()
        .toByteArray();
  }
}
