package dev.stillpoint.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stillpoint.cli.Policies.Trained;
import dev.stillpoint.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparseFilesTest {
  @TempDir Path temp;

  /** Features 1 and 2 tell the class. Each of 80,000 others is in one row. */
  @Test
  void aLassosFilesGrowWithItsWeightsAndStillServeAsAPrior() throws IOException {
    StringBuilder rows = new StringBuilder();
    for (int row = 0; row < 2000; row++) {
      rows.append(row % 10 == 0 ? 1 - row / 10 % 2 : row % 2)
          .append(' ')
          .append(1 + (row % 10 == 0 ? row / 10 : row) % 2)
          .append(":1");
      for (int e = 0; e < 40; e++) {
        rows.append(' ').append(3 + 2000 * e + row).append(":0.").append(1 + (row + e) % 9);
      }
      rows.append('\n');
    }
    Path data = Files.writeString(temp.resolve("wide.libsvm"), rows);
    Trained lasso = Policies.train(temp, data, 0, "--l1 0.01 --no-intercept");
    double[] weights = Model.load(lasso.folder()).parameters();
    assertThat(weights).hasSize(80_002);
    assertThat(Arrays.stream(weights).filter(w -> w != 0)).hasSize(2);
    assertThat(lasso.table()).containsOnlyKeys("1", "2");
    assertThat(PathUtils.sizeOfDirectory(lasso.folder().resolve("model"))).isLessThan(5000);
    Trained next =
        Policies.train(temp, data, 0, "--l1 0.01 --no-intercept --prior " + lasso.folder());
    assertThat(next.table()).containsOnlyKeys("1", "2");
    assertThat(next.table().get("2")[0]).isPositive();
  }
}
