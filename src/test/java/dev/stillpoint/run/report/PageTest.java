package dev.stillpoint.run.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.cli.CliRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.imageio.ImageIO;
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
    for (int width : new int[] {360, 1280}) {
      browser.executeCdpCommand(
          "Emulation.setDeviceMetricsOverride",
          Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
      browser.get(out.resolve("report.html").toUri().toString());
      assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
          .isLessThanOrEqualTo(width);
    }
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
    assertThat(texts("h1").get(0)).startsWith("Spent its budget of 400 steps, provably within");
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
            "Would more steps help?",
            "KR23's guarantee",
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
        .startsWith("Residuals by prediction", "Distribution of the residuals");
    assertThat(texts("header").get(0))
        .contains("predicts 'monthly_fee'", "better than the best constant");
  }

  @Tag("slow")
  @Test
  void aStudyShowsBandsAndComparisons() {
    open(0, "study", DATA, "--nonconvex 0.1 --batch-size 64 --epsilon 0.2,0.15 --replicas 4");
    assertThat(texts("h1")).containsExactly("In both combinations, KR23's bound holds.");
    assertThat(texts("h2"))
        .contains(
            "Expected gradient norm",
            "Steps to reach ε",
            "By passes",
            "Over the whole run",
            "Expected smoothness");
    assertThat(legendOnHover(texts("figure h2").indexOf("Expected gradient norm")))
        .containsPattern("epsilon 0.2 [\\d.]+ \\([\\d.]+ to [\\d.]+\\) bound 0\\.[12]");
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
