package dev.stillpoint.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import dev.stillpoint.InputException;
import dev.stillpoint.Setting;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Values;
import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads options from HOCON files. */
final class ConfigFile {
  /** Properties that only spark-submit acts on, before it starts the driver. */
  private static final Pattern TOO_LATE =
      Pattern.compile(
          "spark\\.(driver\\.(memory|(extra|default)JavaOptions|extra(Class|Library)Path)|jars\\.packages|submit\\.deployMode)");

  private ConfigFile() {}

  /**
   * Reads the options that the running command knows. Those of other commands are passed over, so
   * that one file can serve several. A later file wins over an earlier one.
   */
  static Options read(List<String> paths, List<Option<?>> known) {
    Config all = load(paths);
    Options options = Options.NONE;
    for (Map.Entry<String, ConfigValue> entry :
        new TreeMap<>(all.root().withoutKey(Hocon.LEAF)).entrySet()) {
      String key = entry.getKey();
      ConfigValue value = entry.getValue();
      try {
        Option<?> option = known.stream().filter(o -> o.name().equals(key)).findAny().orElse(null);
        if (option == null) {
          requireKnownElsewhere(key, known);
        } else if (option.equals(CommonOptions.CONFIG)) {
          throw new InputException("to read another file from here, write: include \"FILE\"");
        } else if (option.equals(CommonOptions.CONF) && value.valueType() != ConfigValueType.NULL) {
          List<String> properties = properties(value, all);
          options = properties.isEmpty() ? options : options.with(option, properties);
        } else if (value.valueType() != ConfigValueType.NULL) {
          options = options.with(option, text(value));
        }
      } catch (InputException e) {
        int line = value.origin().lineNumber();
        String file = value.origin().withLineNumber(-1).description();
        throw new InputException(
            file + (line < 0 ? "" : ", line " + line) + ": " + e.getMessage(), e);
      }
    }
    return options;
  }

  /** The files as HOCON reads them, and under {@link Hocon#LEAF} their properties with leaves. */
  private static Config load(List<String> paths) {
    ConfigObject plain = ConfigFactory.empty().root();
    ConfigObject leaves = plain;
    for (String path : paths) {
      File file = new File(path).exists() ? new File(path) : shipped(path);
      if (!file.isFile()) {
        throw new InputException(
            Setting.CONFIG + ": there is no file " + path + " on this machine.");
      }
      plain = new Hocon(file, false).parse().withFallback(plain);
      leaves = new Hocon(file, true).parse().withFallback(leaves);
    }
    try {
      return plain
          .withValue(Hocon.LEAF, leaves.withOnlyKey(Setting.CONF.key()))
          .toConfig()
          .resolve();
    } catch (ConfigException e) {
      throw new InputException(String.valueOf(e.getMessage()), e);
    }
  }

  /** Finds a file of spark-submit's --files, which only YARN and Kubernetes put in the folder. */
  private static File shipped(String name) {
    return Arrays.stream(System.getProperty("spark.files", "").split(",", -1))
        .filter(uri -> uri.startsWith("file:"))
        .map(uri -> new File(URI.create(uri).getPath()))
        .filter(file -> file.getName().equals(name))
        .findFirst()
        .orElse(new File(name));
  }

  private static void requireKnownElsewhere(String key, List<Option<?>> known) {
    if (key.equals("spark")) {
      throw new InputException("Spark's properties go inside conf { ... }.");
    }
    if (!Main.isOption(key)) {
      String nearest = Values.nearest(key, known.stream().map(Option::name).toList());
      throw new InputException(
          "there is no option '%s'. Did you mean '%s'?".formatted(key, nearest));
    }
  }

  /** Each as KEY=VALUE. HOCON's own reading counts, and the leaves add what that has erased. */
  private static List<String> properties(ConfigValue conf, Config all) {
    Map<String, String> byName =
        flatten(all.getObject(ConfigUtil.joinPath(Hocon.LEAF, Setting.CONF.key())));
    if (conf instanceof ConfigObject block) {
      byName.putAll(flatten(block));
    } else {
      byName.put("", text(conf));
    }
    List<String> properties = new ArrayList<>();
    byName.forEach(
        (name, value) ->
            properties.addAll(
                name.isEmpty() ? CommonOptions.CONF.parse(value) : List.of(name + "=" + value)));
    for (String property : properties) {
      String name = property.substring(0, property.indexOf('=')).strip();
      if (TOO_LATE.matcher(name).matches()) {
        throw new InputException(
            name
                + " comes too late here, once the driver runs. "
                + (name.endsWith("memory")
                    ? "Set STILLPOINT_MEMORY, or give spark-submit --driver-memory."
                    : "Give it to spark-submit."));
      }
    }
    return properties;
  }

  /** By names that are the same with and without quotes. The block's own value has an empty one. */
  private static Map<String, String> flatten(ConfigObject block) {
    Map<String, String> byName = new TreeMap<>();
    for (Map.Entry<String, ConfigValue> entry : block.toConfig().entrySet()) {
      List<String> path = new ArrayList<>(ConfigUtil.splitPath(entry.getKey()));
      path.removeIf(Hocon.LEAF::equals);
      String name = String.join(".", path);
      String value = name.isEmpty() ? text(entry.getValue()) : scalar(entry.getValue());
      String other = byName.put(name, value);
      if (other != null && !other.equals(value)) {
        throw new InputException(
            name + " has two values, with its name quoted in two ways. Spell it in one way.");
      }
    }
    return byName;
  }

  private static String text(ConfigValue value) {
    return value instanceof ConfigList items
        ? Values.text(items.stream().map(ConfigFile::scalar).toList())
        : scalar(value);
  }

  /** A number keeps the spelling that it has in the file: it may be a label. */
  private static String scalar(ConfigValue value) {
    try {
      return value.atKey("value").getString("value");
    } catch (ConfigException e) {
      throw new InputException("expected a single value, not a list or a block.", e);
    }
  }
}
