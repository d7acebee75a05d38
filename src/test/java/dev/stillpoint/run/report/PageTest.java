package dev.stillpoint.run.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.stillpoint.cli.CliRun;
import dev.stillpoint.run.folder.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.apache.commons.lang3.stream.Streams;
import org.apache.commons.math3.stat.StatUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

/** The reports of real runs, in a real browser. */
class PageTest {
  private static final String DATA = "examples/quickstart.libsvm";
  private static final String PAINTED_PIXELS =
      """
      const canvas = arguments[0];
      const pixels = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data;
      return pixels.filter((v, i) => i % 4 === 2 && v > pixels[i - 2] + 100).length;
      """;

  private static final String CLIPPED =
      """
      return [...document.querySelectorAll('.scroll')]
          .filter(frame => frame.scrollWidth > frame.clientWidth)
          .map(frame => frame.parentElement.querySelector('h2').textContent);
      """;

  @TempDir static Path profile;
  private static ChromeDriver browser;

  @TempDir Path temp;

  @BeforeAll
  static void start() {
    browser = Browser.open(profile);
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.quit();
    }
  }

  /** Runs a command, opens its report, and checks what must be true of every page. */
  private void open(int status, String command, Object data, String options) {
    Path out = temp.resolve("run");
    CliRun.of(command, data, "--out", out, List.of(options.split(" "))).endsWith(status);
    for (int width : new int[] {360, 1200}) {
      browser.executeCdpCommand(
          "Emulation.setDeviceMetricsOverride",
          Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
      browser.get(out.resolve("report.html").toUri().toString());
      assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
          .isLessThanOrEqualTo(width);
    }
    assertThat((List<?>) browser.executeScript(CLIPPED)).as("clipped tables").isEmpty();
    assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
    assertThat(browser.findElements(By.cssSelector("[src], [href]"))).isEmpty();
    assertThat(browser.findElements(By.tagName("canvas")))
        .hasSameSizeAs(texts("figure"))
        .allSatisfy(
            canvas ->
                assertThat((Long) browser.executeScript(PAINTED_PIXELS, canvas))
                    .as("blue pixels")
                    .isPositive());
  }

  private static List<String> texts(String selector) {
    return browser.findElements(By.cssSelector(selector)).stream()
        .map(WebElement::getText)
        .toList();
  }

  private static String legendOnHover(int chart) {
    WebElement plot = browser.findElements(By.className("u-over")).get(chart);
    browser.executeAsyncScript(
        "arguments[0].scrollIntoView({block: 'center'}); requestAnimationFrame(arguments[1])",
        plot);
    new Actions(browser).moveToElement(plot).perform();
    browser.executeAsyncScript("requestAnimationFrame(arguments[0])");
    WebElement legend = browser.findElements(By.className("u-legend")).get(chart);
    return legend.findElements(By.cssSelector("th, td")).stream()
        .map(WebElement::getText)
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining(" "));
  }

  @Tag("slow")
  @Test
  void aTrainingRunShowsItsCurvesBoundAndErrors() {
    open(0, "train", DATA, "--method sgd --l2 0.01 --no-intercept --steps 400 --validation 0.2");
    assertThat(texts("h1").get(0))
        .matches("A logistic regression: AUC 0\\.\\d+ on the validation rows.");
    assertThat(texts("header").get(0)).contains("Spent its budget of 400 steps, provably within");
    assertThat(texts("h2"))
        .containsSubsequence(
            "ROC curve",
            "Precision and recall",
            "Calibration",
            "Thresholds",
            "Features with the largest effect",
            "Objective",
            "Gradient norm",
            "Step size",
            "Training and validation loss",
            "KR23's guarantee",
            "Would more steps help?",
            "To repeat this run");
    assertThat(legendOnHover(texts("figure h2").indexOf("Gradient norm")))
        .matches("step 200 exact 0\\.\\d+ from the batches 0\\.\\d+ KR23 bound [\\d.]+");
    browser.findElement(By.id("log-steps")).click();
    assertThat(legendOnHover(texts("figure h2").indexOf("Objective"))).startsWith("step 10 f 0.");
    assertThat(browser.getPageSource()).contains("Leon Sorokin", "Permission is hereby granted");
  }

  @Tag("slow")
  @Test
  void aRegressionShowsItsResiduals() {
    open(0, "train", "examples/churn.csv", "--label monthly_fee --loss squared --validation 0.3");
    assertThat(texts("figure h2"))
        .startsWith(
            "Lift by decile",
            "Lorenz curve",
            "Residuals by prediction",
            "Distribution of the residuals");
    assertThat(texts("header").get(0))
        .contains("A linear regression of 'monthly_fee'", "better than the best constant");
  }

  @Tag("slow")
  @Test
  void aStudyShowsBandsAndComparisons() {
    open(0, "study", DATA, "--nonconvex 0.1 --batch-size 64 --epsilon 0.2,0.15 --replicas 4");
    assertThat(texts("h1")).containsExactly("In both combinations, KR23's bound holds.");
    assertThat(texts("h2"))
        .contains("By steps", "Steps to reach ε", "Over the whole run", "Expected smoothness");
    assertThat(legendOnHover(texts("figure h2").indexOf("By steps")))
        .containsPattern("epsilon 0.2 [\\d.]+ \\([\\d.]+ to [\\d.]+\\) epsilon 0.15");
  }

  @Test
  void aTableThatWrapsKeepsEachNumberWhole() {
    open(0, "study", "examples/uneven.libsvm", "--config examples/study-importance.conf");
    String linesOfAnExponent =
        """
        const table = document.querySelector('.tight table');
        const texts = document.createTreeWalker(table, NodeFilter.SHOW_TEXT);
        while (texts.nextNode() && !texts.currentNode.data.includes('e-5'));
        const range = new Range();
        const at = texts.currentNode.data.indexOf('e-5');
        range.setStart(texts.currentNode, at);
        range.setEnd(texts.currentNode, at + 3);
        return Math.max(...Array.from({ length: 400 }, (_, more) => {
          table.style.width = `${900 + more}px`;
          return range.getClientRects().length;
        }));
        """;
    assertThat(browser.executeScript(linesOfAnExponent)).isEqualTo(1L);
  }

  @Tag("slow")
  @Test
  void manySettingsFitThePageAndDifferWithoutColour() {
    open(
        0,
        "study",
        DATA,
        "--method sgd,adagrad --schedule constant,linear --sampling with-replacement,importance --batch-size 4,64 --step-size 0.003,0.03 --steps 30 --replicas 4");
    List<WebElement> samples = figure("By steps").findElements(By.cssSelector(".u-legend svg"));
    assertThat(samples).hasSize(12 + 1);
    assertThat(
            samples.stream()
                .map(
                    svg ->
                        attribute(svg, "polyline", "stroke-dasharray")
                            + attribute(svg, "path", "d")))
        .doesNotHaveDuplicates();
    assertThat(
            samples.subList(0, 5).stream()
                .map(svg -> attribute(svg, "polyline", "stroke-dasharray")))
        .doesNotHaveDuplicates();
    assertThat(texts("figure h2")).doesNotHaveDuplicates().doesNotContain("Expected gradient norm");
  }

  private static String attribute(WebElement parent, String tag, String name) {
    return String.valueOf(parent.findElement(By.cssSelector(tag)).getDomAttribute(name));
  }

  private static WebElement figure(String title) {
    return browser.findElements(By.tagName("figure")).get(texts("figure h2").indexOf(title));
  }

  /** The values along one axis of a chart's curve. */
  private static double[] plotted(String title, String label, String axis) throws IOException {
    JsonNode chart = Json.parse(attribute(figure(title), ".chart", "data-chart").getBytes(UTF_8));
    JsonNode curve =
        Streams.of(chart.get("series"))
            .filter(one -> one.get("label").asText().equals(label))
            .findFirst()
            .orElseThrow();
    return Streams.of(curve.get(axis)).mapToDouble(JsonNode::asDouble).toArray();
  }

  /** The means of a column of one of the run's tables, by another column, over some rows. */
  private double[] means(String file, String column, String by, Predicate<Map<String, String>> kept)
      throws IOException {
    List<String> lines = Files.readAllLines(temp.resolve("run").resolve(file));
    String[] header = lines.get(0).split(",");
    Map<Double, DoubleSummaryStatistics> groups = new TreeMap<>();
    for (String line : lines.subList(1, lines.size())) {
      Iterator<String> cells = List.of(line.split(",", -1)).iterator();
      Map<String, String> row =
          Stream.of(header).collect(toMap(name -> name, name -> cells.next()));
      if (kept.test(row)) {
        groups
            .computeIfAbsent(Double.valueOf(row.get(by)), key -> new DoubleSummaryStatistics())
            .accept(Double.parseDouble(row.get(column)));
      }
    }
    return groups.values().stream().mapToDouble(DoubleSummaryStatistics::getAverage).toArray();
  }

  private JsonNode summary() throws IOException {
    return Json.parse(Files.readAllBytes(temp.resolve("run/summary.json")));
  }

  @Tag("slow")
  @Test
  void aStudyPlotsWhatItsFilesHold() throws IOException {
    String options = "--loss squared --l2 0.1 --no-intercept --batch-size 32 --step-size 0.01";
    open(
        0,
        "study",
        "examples/uneven.libsvm",
        options + " --steps 60 --measure-every 1 --replicas 4");
    assertThat(plotted("Expected gradient norm", "E‖∇f‖", "y"))
        .containsExactly(means("trace.csv", "mean", "step", row -> true));
    double[] moments = means("replicas.csv", "batch_second_moment", "step", row -> true);
    assertThat(plotted("Second moment", "measured", "y")).containsExactly(moments, within(1e-12));

    // With every step measured, both curves end at the summary's figures.
    String bound = "The bound and what it bounds";
    assertThat(plotted(bound, "bound", "x")).hasSize(60).startsWith(1).endsWith(60);
    assertThat(plotted(bound, "bound", "y")[59]).isEqualTo(summary().get("bound").asDouble());
    assertThat(plotted(bound, "weighted mean", "y")[59])
        .isCloseTo(summary().at("/weighted/mean").asDouble(), within(1e-12));

    // All replicas share the start, so there a mean of squares is the square of the mean.
    double[] objectives = means("trace.csv", "objective", "step", row -> true);
    double lowest = StatUtils.min(means("replicas.csv", "objective", "objective", row -> true));
    JsonNode fit = summary().at("/secondMoment/fit");
    assertThat(plotted("Second moment", "fit", "y")[0])
        .isCloseTo(
            2 * fit.get("A").asDouble() * (objectives[0] - lowest)
                + fit.get("B").asDouble() * Math.pow(summary().get("startNorm").asDouble(), 2)
                + fit.get("C").asDouble(),
            within(1e-9));
    double optimum = summary().at("/optimum/high").asDouble();
    assertThat(plotted("Distance from the optimum", "E f − f*", "y"))
        .containsExactly(Arrays.stream(objectives).map(f -> f - optimum).toArray(), within(1e-12));
    assertThat(figure("Distance from the optimum").getText()).contains("which is proven");
    assertThat(texts("figure h2")).doesNotContain("Step size", "By step size");
  }

  @Tag("slow")
  @Test
  void theScoreIsPlottedAtEveryStepSizeThatDidNotDiverge() throws IOException {
    open(
        0,
        "study",
        DATA,
        "--loss squared --method sgd,adagrad --step-size 0.1,0.01,1e6 --steps 80 --replicas 4");
    assertThat(plotted("By step size", "sgd", "x")).containsExactly(0.01, 0.1);
    Predicate<Map<String, String>> last =
        row -> "80".equals(row.get("step")) && "adagrad".equals(row.get("method"));
    assertThat(plotted("By step size", "adagrad", "y"))
        .containsExactly(means("trace.csv", "mean", "initial_step_size", last));
    assertThat(texts("figure h2")).contains("By steps").doesNotContain("By passes", "By bytes");
  }

  @Tag("slow")
  @Test
  void aDeadNetworkIsNotTheLowestPointOverStepSizes() throws IOException {
    String network = "--loss squared --hidden 8,8 --activation relu --batch-size all";
    open(
        0,
        "study",
        "examples/wave.libsvm",
        network + " --step-size 0.01,1 --steps 300 --replicas 2");
    assertThat(plotted("By step size", "E‖∇f‖", "x")).containsExactly(0.01);
    assertThat(figure("Distance from the optimum").getText()).contains("stands in for f*");
  }

  @Tag("slow")
  @Test
  void aRankingPlotsItsOwnScoreAndTheAverageThatItRanks() throws IOException {
    open(
        0,
        "study",
        DATA,
        "--l2 0.1 --iterate last,average --score objective --steps 40 --replicas 4");
    assertThat(plotted("By steps", "iterate last", "y"))
        .containsExactly(
            means("trace.csv", "objective", "step", row -> "1".equals(row.get("combination"))));
    assertThat(plotted("By steps", "its average", "y"))
        .containsExactly(
            new double[] {summary().at("/combinations/1/average/objective/mean").asDouble()},
            within(1e-12));
  }

  @Tag("slow")
  @Test
  void aPlotIsSavedAsAPicture() throws Exception {
    open(0, "study", DATA, "--method sgd,adam --steps 50 --replicas 4");
    browser.executeCdpCommand(
        "Page.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", temp.toString()));
    for (int button = 0; button < 2; button++) {
      browser.findElements(By.cssSelector(".save button")).get(button).click();
      Path saved = temp.resolve("by-steps." + List.of("svg", "png").get(button));
      for (int wait = 0; wait < 600 && !Files.exists(saved); wait++) {
        Thread.sleep(50);
      }
    }
    assertThat(Files.readString(temp.resolve("by-steps.svg")))
        .contains("<polyline", "<polygon", ">adam<", ">step<", "E‖∇f‖")
        .doesNotContain("NaN");
    assertThat(ImageIO.read(temp.resolve("by-steps.png").toFile()).getWidth()).isEqualTo(1920);
  }

  @Tag("slow")
  @Test
  void aNetworkShowsItsSharpnessAndThePoint() {
    open(0, "train", DATA, "--hidden 2 --batch-size all --step-size 0.5 --steps 4 --curvature");
    assertThat(texts("header").get(0)).contains("The point is not stationary");
    assertThat(legendOnHover(texts("figure h2").indexOf("Sharpness")))
        .matches("step 2 λ max [\\d.]+ 2/η 4");
  }

  @Tag("slow")
  @Test
  void aDivergedRunStillHasAPage() {
    open(3, "train", DATA, "--loss squared --step-size 50 --steps 400 --measure-every 1");
    assertThat(texts("header").get(0)).contains("Diverged at step", "would be safe");
  }

  @Test
  @Tag("slow")
  void namesStayTextAndTheCommandRepeatsTheRun() throws IOException, InterruptedException {
    String feature = "</td><script>document.title='x'</script>";
    Path data =
        Files.writeString(
            temp.resolve("it's <b> $HOME.csv"), feature + ",{{y}}\n1,yes\n2,no\n1.2,no\n0,yes\n");
    open(0, "train", data, "--label {{y}} --no-intercept --seed=-3 --partitions 1");
    assertThat(texts("td")).contains(feature);
    assertThat(browser.getTitle()).isEqualTo("Stillpoint train: " + data);
    assertThat(browser.findElements(By.tagName("script"))).hasSize(2);

    Process shell =
        new ProcessBuilder("sh", "-c", "printf '%s\\n' " + texts("code").get(0)).start();
    List<String> words = shell.inputReader().lines().skip(1).toList();
    assertThat(shell.waitFor()).isZero();
    assertThat(CliRun.of(words).endsWith(0).err()).contains("already finished");
  }
}
