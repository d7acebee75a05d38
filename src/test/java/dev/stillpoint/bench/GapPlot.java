package dev.stillpoint.bench;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;

/** Draws the relative gap against time, on logarithmic axes, as SVG. */
final class GapPlot {
  private static final String[] COLOURS = {"#0b62d6", "#d9730d", "#5f6b76"};
  private static final int LEFT = 52;
  private static final int TOP = 46;
  private static final int WIDTH = 400;
  private static final int HEIGHT = 196;
  private static final int DECADES_OF_GAP = 7;

  private final StringBuilder svg = new StringBuilder();
  private final int firstDecade;
  private final int lastDecade;

  private GapPlot(List<Curve> curves) {
    double first = curves.stream().mapToDouble(curve -> curve.seconds()[0]).min().orElseThrow();
    double last = curves.stream().mapToDouble(Curve::lastSeconds).max().orElseThrow();
    firstDecade = (int) Math.floor(Math.log10(first));
    lastDecade = Math.max(firstDecade + 1, (int) Math.ceil(Math.log10(last)));
  }

  static String svg(String title, List<Curve> curves, double optimum) {
    GapPlot plot = new GapPlot(curves);
    plot.add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='480' height='284' font-family='sans-serif' font-size='11'>");
    plot.add("<rect width='480' height='284' fill='white'/>");
    plot.add(
        "<text x='8' y='16' font-weight='bold'>%s</text>", StringEscapeUtils.escapeXml10(title));
    plot.drawAxes();
    for (int c = 0; c < curves.size(); c++) {
      plot.draw(curves.get(c), c, optimum);
    }
    return plot.svg + "</svg>\n";
  }

  private void drawAxes() {
    for (int decade = firstDecade; decade <= lastDecade; decade++) {
      double x = x(Math.pow(10, decade));
      add("<path d='M%.0f %dv%d' stroke='#ddd'/>", x, TOP, HEIGHT);
      String label = BigDecimal.ONE.scaleByPowerOfTen(decade).toPlainString();
      add("<text x='%.0f' y='%d' text-anchor='middle'>%s</text>", x, TOP + HEIGHT + 15, label);
    }
    for (int decade = 0; decade >= -DECADES_OF_GAP; decade--) {
      double y = y(Math.pow(10, decade));
      add("<path d='M%d %.0fh%d' stroke='#ddd'/>", LEFT, y, WIDTH);
      add("<text x='%d' y='%.0f' text-anchor='end'>1e%d</text>", LEFT - 4, y + 4, decade);
    }
    add("<text x='%d' y='276' text-anchor='middle'>seconds</text>", LEFT + WIDTH / 2);
    add(
        "<text transform='translate(14 %d) rotate(-90)' text-anchor='middle'>(f - f*) / f*</text>",
        TOP + HEIGHT / 2);
  }

  private void draw(Curve curve, int number, double optimum) {
    int floor = curve.firstWithin(Math.pow(10, -DECADES_OF_GAP), optimum);
    String points =
        IntStream.range(0, floor < 0 ? curve.seconds().length : floor + 1)
            .mapToObj(
                p ->
                    String.format(
                        Locale.ROOT,
                        "%.0f,%.0f",
                        x(curve.seconds()[p]),
                        y(curve.objectives()[p] / optimum - 1)))
            .distinct()
            .collect(Collectors.joining(" "));
    add(
        "<polyline fill='none' stroke='%s' stroke-width='2' points='%s'/>",
        COLOURS[number], points);
    int legend = LEFT + (number == 0 ? 0 : 160 * number - 80);
    add("<text x='%d' y='35' fill='%s'>%s</text>", legend, COLOURS[number], curve.solver());
  }

  private double x(double seconds) {
    return LEFT + WIDTH * (Math.log10(seconds) - firstDecade) / (lastDecade - firstDecade);
  }

  private static double y(double gap) {
    double decades = gap > 0 ? -Math.log10(gap) : DECADES_OF_GAP;
    return TOP + HEIGHT * Math.max(0, Math.min(1, decades / DECADES_OF_GAP));
  }

  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
