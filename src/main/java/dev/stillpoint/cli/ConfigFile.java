package dev.stillpoint.cli;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigSyntax;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import dev.stillpoint.InputException;
import dev.stillpoint.training.Option;
import dev.stillpoint.training.Options;
import dev.stillpoint.training.Values;
import java.io.File;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads options from a HOCON file. */
final class ConfigFile {
  private ConfigFile() {}

  /**
   * Reads the options that the running command knows. Those of other commands are passed over, so
   * that one file can serve several.
   */
  static Options read(String path, List<Option<?>> known) {
    Options options = Options.NONE;
    for (Map.Entry<String, ConfigValue> entry : new TreeMap<>(load(path).root()).entrySet()) {
      String key = entry.getKey();
      ConfigValue value = entry.getValue();
      try {
        Option<?> option = known.stream().filter(o -> o.name().equals(key)).findAny().orElse(null);
        if (option == null) {
          requireKnownElsewhere(key, known);
        } else if (option.equals(CommonOptions.CONFIG)) {
          throw new InputException("to read another file from here, write: include \"FILE\"");
        } else if (value.valueType() != ConfigValueType.NULL) {
          options = options.with(option, text(option, value));
        }
      } catch (InputException e) {
        String file = value.origin().filename() == null ? path : value.origin().filename();
        throw new InputException(
            "%s, line %d: %s".formatted(file, value.origin().lineNumber(), e.getMessage()), e);
      }
    }
    return options;
  }

  private static Config load(String path) {
    File file = new File(path).exists() ? new File(path) : shipped(path);
    if (!file.isFile()) {
      throw new InputException("--config: there is no file " + path + " on this machine.");
    }
    try {
      ConfigParseOptions strict =
          ConfigParseOptions.defaults().setSyntax(ConfigSyntax.CONF).setAllowMissing(false);
      return ConfigFactory.parseFile(file.getAbsoluteFile(), strict).resolve();
    } catch (ConfigException e) {
      throw new InputException(
          e.getMessage() + "\nA value that holds ':' or '*' needs double quotes.", e);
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

  private static String text(Option<?> option, ConfigValue value) {
    if (option.equals(CommonOptions.CONF) && value instanceof ConfigObject properties) {
      if (properties.toConfig().entrySet().stream()
          .map(ConfigFile::name)
          .anyMatch("spark.driver.memory"::equals)) {
        throw new InputException(
            "spark.driver.memory comes too late here, once the driver runs. Set STILLPOINT_MEMORY,"
                + " or give spark-submit --driver-memory.");
      }
      return Values.text(
          properties.toConfig().entrySet().stream()
              .map(e -> name(e) + "=" + scalar(e.getValue()))
              .toList());
    }
    return value instanceof ConfigList items
        ? Values.text(items.stream().map(ConfigFile::scalar).toList())
        : scalar(value);
  }

  /** The same, whether or not the file puts it in quotes. */
  private static String name(Map.Entry<String, ConfigValue> property) {
    return String.join(".", ConfigUtil.splitPath(property.getKey()));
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
