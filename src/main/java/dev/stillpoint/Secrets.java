package dev.stillpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps passwords and tokens out of what is shown or stored. In a URL they are told by their place:
 * before the {@code @}, or in the query. An instance also learns the values themselves, since a
 * library may quote one alone. Thread-safe.
 */
public final class Secrets {
  private static final String HIDDEN = "***";

  /** A shorter value would match ordinary words and numbers. */
  private static final int SHORTEST = 4;

  private static final int SHORTEST_IN_QUERY = 8;

  /**
   * A password may hold '/' and '@'. In Azure's and Oracle's schemes a lone name is a container.
   * Oracle's JDBC driver has USER/PASSWORD with no slashes before it.
   */
  private static final String USER =
      "(?i)(?<=://)(?:[^\\s/:\\[]*:(?!\\d+/|//)%1$s*|(?<!(?:abfs|wasb|oci)s?://)[^\\s/]+)(?=@)"
          + "|(?<=jdbc:oracle:\\w{3,4}:)%1$s+(?=@)";

  /**
   * Outside HTTP, a '?' with no NAME= after it belongs to a glob. Hadoop may write it as %3F. JDBC
   * drivers put their properties after almost any mark.
   */
  private static final String QUERY =
      "(?i)((?:jdbc:%1$s*?[?;:/,(]|:/%1$s*?(?:[?;]|%%3F))(?=[\\w.%%-]+=)|https?://%1$s*?\\?)(%1$s*%2$s)";

  private static final Pattern USER_IN_URL = Pattern.compile(USER.formatted("."));
  private static final Pattern USER_IN_TEXT = Pattern.compile(USER.formatted("\\S"));
  private static final Pattern QUERY_IN_URL = Pattern.compile(QUERY.formatted(".", "."));
  private static final Pattern QUERY_IN_TEXT =
      Pattern.compile(QUERY.formatted("\\S", "[^\\s.,:;)'\"]"));

  /** What Spark's own redaction looks for, and the keys of Azure and Google. */
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i)secret|passw|token|credential|\\.sas\\.|(access|account|api|private|encryption)[._-]?key");

  private static final Pattern ABOUT_A_SECRET =
      Pattern.compile("(?i).*(provider|enabled|file|path|type|class|impl)");
  private static final Pattern ASSIGNMENT = Pattern.compile("(?<![\\w.-])([\\w.-]++)=(?=(\\S+))");

  /** The longest first, since one may hold another. */
  private final Set<String> values =
      new ConcurrentSkipListSet<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));

  /** A whole path or URL, fit to be stored. Two that differ only in their secrets become equal. */
  public static String hideInUrl(String url) {
    return hide(url, USER_IN_URL, QUERY_IN_URL);
  }

  /** The same for KEY=VALUE. The value may hold properties itself, as a JAAS entry does. */
  public static String hideInProperty(String property) {
    String key = property.substring(0, property.indexOf('=') + 1);
    String shown = hideInUrl(property);
    boolean inValue = ASSIGNMENT.matcher(shown).results().anyMatch(pair -> namesOne(pair.group(1)));
    return namesOne(key) || inValue ? key + HIDDEN : shown;
  }

  /** A message, with the secrets of the URLs in it hidden. */
  public static String hideInText(String text) {
    return hide(text, USER_IN_TEXT, QUERY_IN_TEXT);
  }

  /** Whether the text holds a name under which a secret is usually kept. */
  public static boolean namesOne(String text) {
    return SECRET_NAME.matcher(text).find();
  }

  /** Learns the secrets in something that the user gave: a URL, or a property as KEY=VALUE. */
  public void learn(String given) {
    for (Matcher user = USER_IN_URL.matcher(given); user.find(); ) {
      add(user.group().replaceFirst("^[^:/]*[:/]", ""), SHORTEST);
    }
    for (Matcher query = QUERY_IN_URL.matcher(given); query.find(); ) {
      for (String pair : query.group(2).split("[&;]", -1)) {
        add(pair.substring(pair.indexOf('=') + 1), SHORTEST_IN_QUERY);
      }
    }
    for (Matcher pair = ASSIGNMENT.matcher(given); pair.find(); ) {
      if (namesOne(pair.group(1)) && !ABOUT_A_SECRET.matcher(pair.group(1)).matches()) {
        add(pair.group(2), SHORTEST);
        add(given.substring(pair.end()), SHORTEST);
      }
    }
  }

  /** As {@link #hideInText}, and hides each value that was learnt wherever it stands. */
  public String hide(String text) {
    String shown = text;
    for (String value : values) {
      shown = shown.replace(value, HIDDEN);
    }
    return hideInText(shown);
  }

  private static String hide(String text, Pattern user, Pattern query) {
    return query.matcher(user.matcher(text).replaceAll(HIDDEN)).replaceAll("$1" + HIDDEN);
  }

  private void add(String value, int shortest) {
    if (value.length() >= shortest && !value.matches("true|false")) {
      values.add(value);
      values.add(URLEncoder.encode(value, UTF_8));
      String escaped = value.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B");
      values.add(URLDecoder.decode(escaped, UTF_8));
    }
  }
}
