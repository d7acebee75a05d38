package dev.stillpoint.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.util.StdConverter;
import dev.stillpoint.InputException;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.Losses;
import dev.stillpoint.math.objective.NamedLoss;
import dev.stillpoint.model.features.FeatureMapping;
import dev.stillpoint.model.features.HashedShares;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a model's folder: a JSON description, which names a file of parameters. The JSON
 * keys are the components of {@link Description} and of the records in it, so a change to any of
 * those needs a new {@link #VERSION}, and a way to read the old one.
 */
final class ModelFormat {
  static final String DESCRIPTION = "model.json";

  /** The description's name while it is written. It counts only if the other is missing. */
  static final String NEXT_DESCRIPTION = "model.json.new";

  static final Pattern PARAMETER_FILE = Pattern.compile("(parameters|moments)(-\\d+)?\\.bin");

  /** Where a run's results wait, once they are whole, until they have replaced earlier ones. */
  private static final String STAGED = "_stillpoint/results";

  private static final String FORMAT = "stillpoint-model";
  private static final int VERSION = 3;

  private static final String ENCODING = "float64, little-endian";

  /** Each run of equal values is its length and its value. */
  private static final String RUNS = "runs of int32 and float64, little-endian";

  private static final int RUN_BYTES = Integer.BYTES + Double.BYTES;

  /** So many values stay plain, for any program to read. */
  private static final int FEW_VALUES = 1 << 16;

  /** A whole number of values, and of runs. */
  private static final int BUFFER_BYTES = RUN_BYTES << 16;

  /** The description's own checksum, which comes before any text of the user's. */
  private static final Pattern OWN_CHECKSUM = Pattern.compile("\"crc32c\" : \"\\w*\"");

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .addMixIn(Loss.class, LossForm.class)
          .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .setDefaultPrettyPrinter(
              new DefaultPrettyPrinter().withObjectIndenter(new DefaultIndenter("  ", "\n")));

  /** Does something with a file of the folder, given its name relative to the folder. */
  interface ByName<T> {
    T apply(String name) throws IOException;
  }

  /**
   * A folder to read from, on any file system.
   *
   * @param path a file's whole path, for messages
   */
  record Source(UnaryOperator<String> path, ByName<Boolean> exists, ByName<InputStream> open) {}

  /**
   * The parts of a model. {@code Model.load} uses this class, which so cannot use {@code Model}.
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Contents(
      Architecture architecture,
      double[] parameters,
      FeatureMapping mapping,
      Labels labels,
      Map<String, String> provenance,
      Offsets offsets,
      @Nullable TrainingMoments moments) {}

  /**
   * A loss's name in capitals, and the number after its colon or else 0. The kind of a user's loss
   * is its {@link Loss.Target}, and its name is only text.
   */
  record StoredLoss(
      String kind,
      double width,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String name) {}

  @JsonSerialize(converter = LossForm.Storing.class)
  @JsonDeserialize(converter = LossForm.Reading.class)
  interface LossForm {
    final class Storing extends StdConverter<Loss, StoredLoss> {
      @Override
      public StoredLoss convert(Loss loss) {
        if (loss instanceof NamedLoss own) {
          return new StoredLoss(own.target().name(), 0, own.name());
        }
        String name = loss.toString().toUpperCase(Locale.ROOT).replaceFirst("^([A-Z]+)-", "$1_");
        String[] parts = name.split(":", -1);
        return new StoredLoss(parts[0], parts.length > 1 ? Double.parseDouble(parts[1]) : 0, null);
      }
    }

    final class Reading extends StdConverter<StoredLoss, Loss> {
      @Override
      public Loss convert(StoredLoss stored) {
        if (stored.name() != null) {
          return new NamedLoss(stored.name(), Loss.Target.valueOf(stored.kind()));
        }
        return Losses.builtIn(
            stored.kind().replace('_', '-') + (stored.width() == 0 ? "" : ":" + stored.width()));
      }
    }
  }

  record ParameterFile(String file, String encoding, int count, String crc32c) {
    ParameterFile {
      Objects.requireNonNull(file);
      Objects.requireNonNull(encoding);
    }
  }

  /** A file of {@link TrainingMoments#values}. */
  @SuppressWarnings("ArrayRecordComponent")
  record StoredMoments(
      ParameterFile values,
      double ridge,
      @JsonInclude(JsonInclude.Include.NON_EMPTY) double[] hashedMeans) {
    StoredMoments {
      hashedMeans = Objects.requireNonNullElse(hashedMeans, new double[0]);
    }
  }

  record Description(
      String format,
      int version,
      String crc32c,
      Map<String, String> provenance,
      Architecture architecture,
      ParameterFile parameters,
      Labels labels,
      FeatureMapping mapping,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Offsets offsets,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredMoments moments) {
    Description { // Another program may have written it, with a checksum to match.
      Objects.requireNonNull(provenance);
      int shares = moments == null ? 0 : moments.hashedMeans.length;
      int least = architecture.features() + architecture.weights();
      if (parameters.count != architecture.size()
          || mapping.size() != architecture.features()
          || labels.outputs() != architecture.outputs()
          || (moments != null && moments.values.count < least)
          || (shares > 0 && shares != HashedShares.names(mapping).size() * labels.outputs())) {
        throw new IllegalArgumentException("The parts do not fit each other");
      }
    }
  }

  private ModelFormat() {}

  /** The names of the files of numbers, with a suffix. */
  static List<String> files(String suffix) {
    return List.of("parameters" + suffix + ".bin", "moments" + suffix + ".bin");
  }

  /** Writes the numbers to these {@link #files}, and returns the description. */
  static byte[] write(Contents model, List<String> files, ByName<OutputStream> create)
      throws IOException {
    ParameterFile parameters = write(model.parameters(), files.get(0), create);
    TrainingMoments moments = model.moments();
    Description description =
        new Description(
            FORMAT,
            VERSION,
            "",
            model.provenance(),
            model.architecture(),
            parameters,
            model.labels(),
            model.mapping(),
            model.offsets().isNone() ? null : model.offsets(),
            moments == null
                ? null
                : new StoredMoments(
                    write(moments.values(), files.get(1), create),
                    moments.ridge(),
                    moments.hashedMeans()));
    // Through bytes, so that text which UTF-8 cannot hold is escaped before it is summed.
    byte[] json = JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(description);
    String text = new String(json, UTF_8) + "\n";
    return withChecksum(text, checksum(text)).getBytes(UTF_8);
  }

  private static ParameterFile write(double[] values, String name, ByName<OutputStream> create)
      throws IOException {
    long runs = 0;
    for (int at = 0; at < values.length; at = endOfRun(values, at)) {
      runs++;
    }
    boolean inRuns =
        values.length > FEW_VALUES && runs * RUN_BYTES < (long) values.length * Double.BYTES;
    byte[] bytes = new byte[BUFFER_BYTES];
    ByteBuffer buffer = littleEndian(bytes);
    try (var out = new CheckedOutputStream(create.apply(name), new CRC32C())) {
      for (int at = 0, end; at < values.length; at = end) {
        end = inRuns ? endOfRun(values, at) : at + 1;
        (inRuns ? buffer.putInt(end - at) : buffer).putDouble(values[at]);
        if (!buffer.hasRemaining() || end == values.length) {
          out.write(bytes, 0, buffer.position());
          buffer.clear();
        }
      }
      return new ParameterFile(
          name, inRuns ? RUNS : ENCODING, values.length, hex(out.getChecksum()));
    }
  }

  private static int endOfRun(double[] values, int from) {
    int end = from + 1;
    while (end < values.length && Double.compare(values[end], values[from]) == 0) {
      end++;
    }
    return end;
  }

  /** Reads the model in a folder, or in its {@code model/}. */
  static Contents read(Source source) throws IOException {
    String staged = STAGED + "/model/";
    if (source.exists.apply(STAGED + ".done") && source.exists.apply(staged + DESCRIPTION)) {
      // The move was cut short. The numbers go first, so they may be in either place.
      Description stored = readDescription(source, staged + DESCRIPTION);
      return read(source, List.of(staged, "model/"), stored);
    }
    for (String folder : List.of("", "model/")) {
      for (String name : List.of(DESCRIPTION, NEXT_DESCRIPTION)) {
        if (source.exists.apply(folder + name)) {
          return read(source, List.of(folder), readDescription(source, folder + name));
        }
      }
    }
    throw new InputException(
        "%s holds no model. Give the folder of a finished run, or its model/."
            .formatted(source.path.apply("")));
  }

  private static Contents read(Source source, List<String> folders, Description stored)
      throws IOException {
    TrainingMoments moments = null;
    if (stored.moments() != null) {
      double[] values = readParameters(source, folders, stored.moments().values());
      moments =
          TrainingMoments.of(
              values,
              stored.architecture(),
              stored.moments().ridge(),
              stored.moments().hashedMeans());
    }
    return new Contents(
        stored.architecture(),
        readParameters(source, folders, stored.parameters()),
        stored.mapping(),
        stored.labels(),
        stored.provenance(),
        Objects.requireNonNullElse(stored.offsets(), Offsets.NONE),
        moments);
  }

  private static Description readDescription(Source source, String name) throws IOException {
    try (InputStream in = source.open.apply(name)) {
      String text = new String(in.readAllBytes(), UTF_8);
      JsonNode tree = JSON.readTree(text);
      if (!tree.path("format").asText().equals(FORMAT)) {
        throw damaged(source, name, "it does not describe a Stillpoint model");
      }
      if (tree.path("version").asInt() > VERSION) {
        throw new InputException(
            "%s is from a newer Stillpoint: its format version is %s, and this release reads up to %s. Upgrade to use it."
                .formatted(source.path.apply(name), tree.path("version").asText(), VERSION));
      }
      if (!tree.path("crc32c").asText().equals(checksum(text))) {
        throw damaged(source, name, "its checksum does not match");
      }
      return JSON.treeToValue(tree, Description.class);
    } catch (JacksonException e) {
      throw damaged(source, name, "it is cut short, or not the JSON that was written");
    }
  }

  private static double[] readParameters(
      Source source, List<String> folders, ParameterFile expected) throws IOException {
    String name =
        folders.get(source.exists.apply(folders.get(0) + expected.file()) ? 0 : folders.size() - 1)
            + expected.file();
    if (!source.exists.apply(name)) {
      throw damaged(source, name, "the file is missing");
    }
    double[] values = new double[expected.count()];
    boolean inRuns = expected.encoding().equals(RUNS);
    byte[] bytes = new byte[BUFFER_BYTES];
    ByteBuffer buffer = littleEndian(bytes).limit(0);
    try (var in = new CheckedInputStream(source.open.apply(name), new CRC32C())) {
      for (int at = 0, length; at < values.length; at += length) {
        if (!buffer.hasRemaining()) {
          buffer.clear().limit(in.readNBytes(bytes, 0, buffer.capacity()));
        }
        if (buffer.remaining() < (inRuns ? RUN_BYTES : Double.BYTES)) {
          throw damaged(source, name, "it is cut short");
        }
        // A damaged length stays within the array, and shows in the checksum.
        length = inRuns ? Math.max(1, Math.min(buffer.getInt(), values.length - at)) : 1;
        Arrays.fill(values, at, at + length, buffer.getDouble());
      }
      if (buffer.hasRemaining()
          || in.read() >= 0
          || !hex(in.getChecksum()).equals(expected.crc32c())) {
        throw damaged(source, name, "its checksum does not match");
      }
    }
    return values;
  }

  /** Leaves out the checksum itself, and the carriage returns that version control may add. */
  private static String checksum(String description) {
    CRC32C checksum = new CRC32C();
    checksum.update(withChecksum(description, "").replace("\r", "").getBytes(UTF_8));
    return hex(checksum);
  }

  private static String withChecksum(String description, String checksum) {
    return OWN_CHECKSUM.matcher(description).replaceFirst("\"crc32c\" : \"" + checksum + "\"");
  }

  private static String hex(Checksum checksum) {
    return HexFormat.of().toHexDigits((int) checksum.getValue());
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static InputException damaged(Source source, String name, String cause) {
    return new InputException(
        "%s is damaged: %s. Restore the model from a copy, or train it again."
            .formatted(source.path.apply(name), cause));
  }
}
