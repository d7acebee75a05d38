package dev.stillpoint.cli.args;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigUtil;
import dev.stillpoint.InputException;
import dev.stillpoint.Secrets;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.net.URL;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Parses a HOCON file and those that it includes, all of which must exist.
 *
 * <p>In HOCON a name has a value or has children, so of {@code a = 1} and {@code a.b = 2} the later
 * erases the earlier. Spark's properties need both. With {@code withLeaves}, each value moves to a
 * child named {@link #LEAF}, where no other name can erase it.
 */
record Hocon(File file, boolean withLeaves)
    implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
  static final String LEAF = "=";

  /** A string or a comment, which is passed over, or else the sign between a name and its value. */
  private static final Pattern SIGN =
      Pattern.compile(
          "\"{3}(?s:.*?)\"{3,}|\"(?:[^\"\\\\]++|\\\\.)*+\"|(?:#|//).*"
              + "|(?<sign>\\s*+(?:\\+=|[=:])(?!(?:\\s++|(?:#|//).*+)*+\\{))");

  /** The file's tree, with its substitutions still open. */
  ConfigObject parse() {
    try {
      String text = new String(Files.readAllBytes(file.toPath()), UTF_8);
      return file.getName().endsWith(".properties") ? properties(text) : parse(text);
    } catch (IOException e) {
      throw new InputException("Cannot read " + file + ": " + e, e);
    }
  }

  private ConfigObject parse(String text) {
    ConfigParseOptions options =
        ConfigParseOptions.defaults().setOriginDescription(file.getPath()).setIncluder(this);
    try {
      return ConfigFactory.parseString(withLeaves ? addLeaves(text) : text, options).root();
    } catch (ConfigException e) {
      int line = e.origin() == null ? 0 : e.origin().lineNumber();
      // The library quotes what it stumbled on, which can be a part of a password.
      boolean secret =
          text.lines().skip(Math.max(0, line - 2)).limit(2).anyMatch(Secrets::namesOne);
      throw new InputException(
          (secret ? file + ": " + line + ": this is not valid HOCON." : e.getMessage())
              + "\nA value that holds ':' or '*' needs double quotes.");
    }
  }

  private static String addLeaves(String text) {
    Matcher token = SIGN.matcher(text);
    return token.replaceAll(found -> token.group("sign") == null ? "$0" : ".\"" + LEAF + "\"$0");
  }

  private ConfigObject properties(String text) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(text));
    if (!withLeaves) {
      return ConfigFactory.parseProperties(
              properties, ConfigParseOptions.defaults().setOriginDescription(file.getPath()))
          .root();
    }
    Map<String, Object> leaves = new HashMap<>();
    properties.forEach(
        (name, value) ->
            leaves.put(ConfigUtil.joinPath((name + "." + LEAF).split("\\.", -1)), value));
    return ConfigFactory.parseMap(leaves, file.getPath()).root();
  }

  @Override
  public ConfigObject include(ConfigIncludeContext context, String name) {
    String path = name.replaceFirst("^file:(?=/)", "");
    return includeFile(context, file.toPath().resolveSibling(path).toFile());
  }

  /** A name with no ending stands for the files with each of HOCON's endings. */
  @Override
  public ConfigObject includeFile(ConfigIncludeContext context, File name) {
    List<File> found =
        Stream.of("", ".conf", ".json", ".properties")
            .map(ending -> new File(name + ending))
            .filter(File::isFile)
            .toList();
    return found.stream()
        .map(included -> new Hocon(included, withLeaves).parse())
        .reduce(ConfigObject::withFallback)
        .orElseThrow(() -> notHere(name));
  }

  @Override
  public ConfigObject includeURL(ConfigIncludeContext context, URL url) {
    if (!url.getProtocol().equals("file")) {
      throw notHere(url);
    }
    return include(context, url.getPath());
  }

  @Override
  public ConfigObject includeResources(ConfigIncludeContext context, String name) {
    throw notHere("classpath(" + name + ")");
  }

  @Override
  public ConfigIncluder withFallback(ConfigIncluder lenient) {
    return this;
  }

  private InputException notHere(Object name) {
    return new InputException(
        "%s includes %s, which is not a file on this machine.".formatted(file, name));
  }
}
