package dev.stillpoint.cli.args;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import dev.stillpoint.InputException;
import dev.stillpoint.OptionText;
import dev.stillpoint.Setting;
import dev.stillpoint.data.input.ReadOptions;
import java.io.File;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The values that HOCON files give to the flags that are left out. */
final class ConfigFile implements IDefaultValueProvider {
  /** Properties that only spark-submit acts on, before it starts the driver. */
  private static final Pattern TOO_LATE =
      Pattern.compile(
          "spark\\.(driver\\.(memory|(extra|default)JavaOptions|extra(Class|Library)Path)|jars\\.packages|submit\\.deployMode)");

  private final Map<String, String> byFlag = new HashMap<>();

  private final Map<Setting, List<String>> whole = new HashMap<>();

  /**
   * Reads the options that the running command knows. Those of other commands are passed over, so
   * that one file can serve several. A later file wins over an earlier one.
   */
  ConfigFile(List<String> paths, Usage usage, Predicate<Setting> known) {
    if (paths.isEmpty()) {
      return;
    }
    Config all = load(paths);
    for (Map.Entry<String, ConfigValue> entry :
        new TreeMap<>(all.root().withoutKey(Hocon.LEAF)).entrySet()) {
      ConfigValue value = entry.getValue();
      try {
        Setting setting = setting(entry.getKey(), usage, known);
        if (setting == Setting.CONFIG) {
          throw new InputException("to read another file from here, write: include \"FILE\"");
        }
        if (value.valueType() == ConfigValueType.NULL) {
          continue;
        }
        if (setting == Setting.CONF) {
          whole.put(setting, properties(value, all));
        } else if (setting == Setting.READ_OPTION) {
          whole.put(
              setting,
              value instanceof ConfigObject block
                  ? flatten(block).entrySet().stream().map(Object::toString).toList()
                  : ReadOptions.DEFAULTS.with(setting, text(value)).readOption());
        } else if (setting.declaration().holdsCommas()) {
          List<ConfigValue> items = value instanceof ConfigList several ? several : List.of(value);
          whole.put(setting, items.stream().map(ConfigFile::scalar).toList());
        } else if (usage.offers(setting)) {
          Object checked = usage.holder(setting).with(setting, text(value)).settings().get(setting);
          byFlag.put(
              Flag.spell(setting.toString()),
              checked == null ? text(value) : OptionText.of(checked));
        }
      } catch (InputException e) {
        int line = value.origin().lineNumber();
        String file = value.origin().withLineNumber(-1).description();
        throw new InputException(
            file + (line < 0 ? "" : ", line " + line) + ": " + e.getMessage(), e);
      }
    }
  }

  @Override
  public @Nullable String defaultValue(ArgSpec flag) {
    return byFlag.get(((OptionSpec) flag).longestName());
  }

  /** The items of a setting whose items may hold commas. */
  List<String> items(Setting setting) {
    return whole.getOrDefault(setting, List.of());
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

  private static Setting setting(String key, Usage usage, Predicate<Setting> known) {
    if (key.equals("spark")) {
      throw new InputException("Spark's properties go inside conf { ... }.");
    }
    List<String> keys = usage.flags().stream().map(flag -> flag.setting().key()).toList();
    return Setting.named(key)
        .filter(known.and(setting -> setting.key().equals(key)))
        .orElseThrow(
            () ->
                new InputException(
                    "there is no option '%s'. Did you mean '%s'?"
                        .formatted(key, OptionText.nearest(key, keys))));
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
                name.isEmpty()
                    ? GeneralOptions.DEFAULTS.with(Setting.CONF, value).conf()
                    : List.of(name + "=" + value)));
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
        ? OptionText.of(items.stream().map(ConfigFile::scalar).toList())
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
