package dev.stillpoint.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.mustachejava.DefaultMustacheFactory;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.StringReader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.IOUtils;

/** One HTML page that needs no other file. All that is put into it is text, and is escaped. */
public final class Page {
  private static final String OWN = "/dev/stillpoint/report/page.";
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/";

  private final JsonNode summary;
  private final String headline;
  private final List<String> remarks = new ArrayList<>();
  private final List<Tile> tiles = new ArrayList<>();
  private final List<Figure> figures = new ArrayList<>();
  private final List<Section> sections = new ArrayList<>();

  record Tile(String name, String value, String detail) {}

  record Figure(String title, String note, String json) {}

  record Section(
      String title, List<String> paragraphs, List<String> header, List<Row> rows, boolean wide) {}

  record Row(List<String> cells) {}

  Page(JsonNode summary, String headline) {
    this.summary = summary;
    this.headline = headline;
    remark(summary.path("advice").asText(""));
  }

  /** Adds a sentence under the headline, unless it is empty. */
  void remark(String sentence) {
    if (!sentence.isEmpty()) {
      remarks.add(sentence);
    }
  }

  /** Adds a key figure, unless it does not apply. */
  void tile(String name, double value, String detail) {
    if (Double.isFinite(value)) {
      tiles.add(new Tile(name, Words.figure(value), detail));
    }
  }

  /** Adds a chart, unless it has nothing to show. */
  void chart(Chart chart) {
    if (!chart.isEmpty()) {
      figures.add(chart.figure());
    }
  }

  /** Adds some text over a table, whose header may be empty. Leaves it out if there is neither. */
  void section(
      String title, List<String> paragraphs, List<String> header, List<List<String>> rows) {
    if (!paragraphs.isEmpty() || !rows.isEmpty()) {
      sections.add(
          new Section(
              title, paragraphs, header, rows.stream().map(Row::new).toList(), header.size() > 4));
    }
  }

  /** Writes the page as UTF-8, and leaves the stream open. */
  public void write(OutputStream out) throws IOException {
    Map<String, Object> scope = new HashMap<>();
    scope.put("command", summary.path("command").asText());
    scope.put("data", summary.path("data").asText());
    scope.put(
        "size",
        "%s rows, %s features"
            .formatted(Words.count(summary, "rows"), Words.count(summary, "features")));
    scope.put("version", summary.path("version").asText());
    scope.put("headline", headline);
    scope.put("remarks", remarks);
    scope.put("tiles", tiles);
    scope.put("figures", figures);
    scope.put(
        "sections",
        sections.stream().sorted(Comparator.comparing(section -> !section.wide())).toList());
    scope.put("repeat", CommandText.of(summary));
    scope.put("style", resource(UPLOT + "dist/uPlot.min.css") + resource(OWN + "css"));
    scope.put("licence", resource(UPLOT + "LICENSE"));
    scope.put("library", resource(UPLOT + "dist/uPlot.iife.min.js"));
    scope.put("script", resource(OWN + "js"));
    Writer text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
    new DefaultMustacheFactory()
        .compile(new StringReader(resource(OWN + "mustache")), "page")
        .execute(text, scope);
    text.flush();
  }

  private static String resource(String name) throws IOException {
    return IOUtils.toString(Objects.requireNonNull(Page.class.getResource(name), name), UTF_8);
  }
}
