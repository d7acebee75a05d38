package dev.stillpoint.run.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.mustachejava.DefaultMustacheFactory;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.StringReader;
import java.io.Writer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.commons.io.IOUtils;

/**
 * A {@link Document} as one HTML page that needs no other file. All that is put into it is text,
 * and is escaped.
 */
public final class Page {
  private static final String OWN = "/dev/stillpoint/run/report/page.";
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";

  private final About about;
  final Document document = new Document();

  /**
   * What a page is of.
   *
   * @param repeat the command or code that makes it again
   */
  public record About(
      String command, String data, long rows, int features, String version, String repeat) {}

  public Page(About about) {
    this.about = about;
  }

  /**
   * Writes the page as UTF-8, and leaves the stream open.
   *
   * @param spelling puts the front's own word for each setting that a text mentions
   */
  public void write(OutputStream out, UnaryOperator<String> spelling) throws IOException {
    Map<String, Object> scope = new HashMap<>();
    scope.put("about", about);
    scope.put(
        "size",
        Figures.text(
            "{} row{}, {} feature{}",
            about.rows(),
            about.rows() == 1 ? "" : "s",
            about.features(),
            about.features() == 1 ? "" : "s"));
    List<Document.Part> parts = document.prune();
    parts.forEach(part -> part.sections.sort(Comparator.comparing(section -> !section.wide())));
    scope.put("headline", document.headline);
    scope.put("remarks", document.remarks);
    scope.put("parts", parts);
    scope.put("headed", parts.size() > 1);

    scope.put("style", resource(UPLOT + "dist/uPlot.min.css") + resource(OWN + "css"));
    scope.put("licence", resource(UPLOT + "LICENSE"));
    scope.put("library", resource(UPLOT + "dist/uPlot.iife.min.js"));
    scope.put("script", resource(OWN + "js"));
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    new DefaultMustacheFactory() {
      @Override
      public void encode(String value, Writer writer) {
        super.encode(spelling.apply(value), writer);
      }
    }.compile(new StringReader(resource(OWN + "mustache")), "page").execute(text, scope);
    text.flush();
  }

  private static String resource(String name) throws IOException {
    return IOUtils.toString(Objects.requireNonNull(Page.class.getResource(name), name), UTF_8);
  }
}
