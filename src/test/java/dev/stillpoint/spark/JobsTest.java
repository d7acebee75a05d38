package dev.stillpoint.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.stillpoint.ClusterException;
import dev.stillpoint.TestSpark;
import dev.stillpoint.dataset.Loading;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class JobsTest {
  private static final CountDownLatch TAKEN = new CountDownLatch(2);
  private static final CountDownLatch RELEASE = new CountDownLatch(1);

  @Test
  @Timeout(120)
  void loadingGivesUpWhenNoSlotComesFree() throws InterruptedException, ExecutionException {
    JavaSparkContext spark = TestSpark.context();
    JavaFutureAction<Void> other =
        spark
            .parallelize(List.of(1, 2), 2)
            .foreachAsync(
                slot -> {
                  TAKEN.countDown();
                  RELEASE.await();
                });
    try {
      TAKEN.await();
      spark.sc().conf().set(TimeLimit.PROPERTY, "1s");
      assertThatThrownBy(() -> Loading.load("src/test/resources/inputs/clean.libsvm"))
          .isInstanceOf(ClusterException.class)
          .hasMessageContaining("no executor with a free core");
    } finally {
      spark.sc().conf().remove(TimeLimit.PROPERTY);
      RELEASE.countDown();
      other.get();
    }
  }
}
