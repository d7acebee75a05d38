package dev.stillpoint.optim.path;

import dev.stillpoint.math.linalg.Pieces;
import dev.stillpoint.math.linalg.Vectors;
import dev.stillpoint.math.objective.Loss;
import dev.stillpoint.math.objective.ScalarLoss;
import dev.stillpoint.optim.batch.Passes;
import dev.stillpoint.optim.problem.DualityGap;
import dev.stillpoint.optim.problem.Problem;
import dev.stillpoint.rounds.Columns;
import dev.stillpoint.rounds.Folds;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.driver.Data;
import dev.stillpoint.rounds.driver.Inquiry;
import dev.stillpoint.rounds.question.AnchorPass;
import dev.stillpoint.rounds.question.CurvatureGrams;
import dev.stillpoint.rounds.question.CurvatureSample;
import dev.stillpoint.rounds.question.FeatureCounts;
import dev.stillpoint.rounds.question.SelectedPass;
import dev.stillpoint.rounds.worker.Question;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The passes of a few models of one margin on the same rows. What their solvers ask in one round
 * becomes one {@link FoldPass} and one {@link CurvatureGrams} in parts by fold.
 */
final class SharedPasses {
  /** From here on only one model's weights stay in the processor's cache, and its pass is tiled. */
  private static final int TOO_WIDE = 1 << 17;

  private static final double[] NONE = new double[0];

  private final Data whole;
  private final int models;
  private final Gathering<AnchorPass, FoldPass.Answer> ofAll = new Gathering<>(this::passOfAll);
  private final Gathering<SelectedPass, FoldPass.Answer> ofSome = new Gathering<>(this::passOfSome);
  private final Gathering<CurvatureSample, CurvatureGrams.Answer> ofGrams =
      new Gathering<>(this::gramsOfAll);

  /**
   * All features that a working set has had. It only grows, so that the workers keep their copy.
   */
  private final BitSet selected = new BitSet();

  /** What one model asks, with its view of the rows. */
  private record Asking<Q>(int model, Data data, Q what) {}

  /** The shared question, its answer, how many asked, and one's place among them. */
  private record Told<A extends Record>(Question<A> question, A answer, int askers, int place) {}

  /**
   * For so many models.
   *
   * @param whole all rows, unscaled
   */
  SharedPasses(Data whole, int models) {
    this.whole = whole;
    this.models = models;
  }

  /** A model's passes: shared if they can be. */
  Passes of(int model, Problem problem) {
    Loss loss = problem.architecture().loss();
    return loss instanceof ScalarLoss
            && loss.isSmooth()
            && DualityGap.exists(problem)
            && problem.architecture().features() > 0
            && problem.data().columns().powers().length == 0
        ? new Member(model, problem)
        : new Passes(problem);
  }

  /** Collects what is asked until a round begins, on any thread. */
  private final class Gathering<Q, A extends Record> {
    private final Function<List<Asking<Q>>, Question<A>> merge;
    private List<Asking<Q>> open = new ArrayList<>();
    private @Nullable Supplier<Inquiry<A>> shared;
    private @Nullable Question<A> last;

    Gathering(Function<List<Asking<Q>>, Question<A>> merge) {
      this.merge = merge;
    }

    synchronized Inquiry<Told<A>> ask(Asking<Q> one) {
      if (shared == null) {
        open = new ArrayList<>();
        shared =
            whole.share(
                () -> {
                  shared = null;
                  open.sort(Comparator.comparingInt(Asking::model));
                  last = merge.apply(open);
                  return last;
                });
      }
      List<Asking<Q>> askers = open;
      askers.add(one);
      return shared
          .get()
          .map(
              answer ->
                  new Told<>(
                      Objects.requireNonNull(last), answer, askers.size(), askers.indexOf(one)));
    }
  }

  private Question<FoldPass.Answer> passOfAll(List<Asking<AnchorPass>> asked) {
    int k = lanes(asked.size());
    int features = whole.shape().features();
    double[] weights = new double[features * k];
    double[] intercepts = new double[k];
    Pieces.forEachScattered(
        features,
        (from, length) -> {
          for (int m = 0; m < asked.size(); m++) {
            double[] x = asked.get(m).what.point();
            Columns columns = asked.get(m).data.columns();
            for (int j = from; j < from + length; j++) {
              weights[j * k + m] = x[j] * columns.scale(j);
            }
          }
        });
    for (int m = 0; m < asked.size(); m++) {
      double[] x = asked.get(m).what.point();
      intercepts[m] = x.length > features ? x[features] : 0;
    }
    boolean moments =
        asked.stream().anyMatch(one -> one.what.detail() == AnchorPass.Detail.MOMENTS);
    return new FoldPass(weights, new int[0], NONE, intercepts, shares(asked), moments);
  }

  private Question<FoldPass.Answer> passOfSome(List<Asking<SelectedPass>> asked) {
    asked.forEach(one -> Arrays.stream(one.what.features()).forEach(selected::set));
    int[] union = selected.stream().toArray();
    int k = lanes(asked.size());
    double[] weights = new double[union.length * k];
    double[] intercepts = new double[k];
    for (int m = 0; m < asked.size(); m++) {
      double[] x = asked.get(m).what.point();
      int[] places = places(asked.get(m).what.features(), union);
      for (int i = 0; i < places.length; i++) {
        weights[places[i] * k + m] = x[i];
      }
      intercepts[m] = x.length > places.length ? x[places.length] : 0;
    }
    return new FoldPass(NONE, union, weights, intercepts, shares(asked), false);
  }

  /** The models are much alike, so the curvature under the first serves all. */
  private Question<CurvatureGrams.Answer> gramsOfAll(List<Asking<CurvatureSample>> asked) {
    int[] features =
        asked.stream()
            .flatMapToInt(one -> Arrays.stream(one.what.features()))
            .distinct()
            .sorted()
            .toArray();
    double[] shift = new double[features.length];
    double[] leverage = new double[features.length + 1];
    int[] partOf = new int[whole.subset().folds().count() + 1];
    for (int m = 0; m < asked.size(); m++) {
      Data data = asked.get(m).data;
      CurvatureSample own = asked.get(m).what.reweighted(1 / share(data));
      int[] places = places(own.features(), features);
      for (int i = 0; i < places.length; i++) {
        shift[places[i]] = own.shift()[i];
        leverage[places[i]] = own.leverage()[i];
      }
      leverage[features.length] = own.leverage()[places.length];
      if (data.subset().without() >= 0) {
        partOf[data.subset().without()] = m + 1;
      }
    }
    CurvatureSample first = asked.get(0).what;
    return new CurvatureGrams(
        new CurvatureSample(
            first.weights(),
            first.intercepts(),
            first.width(),
            features,
            shift,
            leverage,
            first.looked(),
            first.key()),
        Arrays.stream(partOf).anyMatch(part -> part > 0) ? partOf : new int[0]);
  }

  /** Where some ascending features lie among more. */
  private static int[] places(int[] some, int[] all) {
    int[] places = new int[some.length];
    for (int i = 0, at = 0; i < some.length; i++) {
      while (all[at] < some[i]) {
        at++;
      }
      places[i] = at;
    }
    return places;
  }

  /** Vectors are only fast when they are full. */
  private static int lanes(int askers) {
    return askers == 1 ? 1 : SharedFits.MOST;
  }

  /** A row's share of a model's weight, over its share of all weight. */
  private double share(Data own) {
    return whole.weight() / own.weight();
  }

  private <Q> double[] shares(List<Asking<Q>> asked) {
    Folds folds = whole.subset().folds();
    int k = lanes(asked.size());
    double[] shares = new double[(folds.count() + 1) * folds.classes() * k];
    for (int m = 0; m < asked.size(); m++) {
      Subset subset = asked.get(m).data.subset();
      double share = share(asked.get(m).data);
      for (int cell = 0; cell < shares.length / k; cell++) {
        boolean held = cell / folds.classes() == subset.without();
        shares[cell * k + m] = held ? 0 : share * subset.classFactor(cell % folds.classes());
      }
    }
    return shares;
  }

  /** Turns the shared answers into one model's. */
  private final class Member extends Passes {
    private final int model;

    Member(int model, Problem problem) {
      super(problem);
      this.model = model;
    }

    @Override
    public Inquiry<AnchorPass.Answer> ask(AnchorPass pass) {
      Data data = problem.data();
      int features = data.shape().features();
      if (pass.kept()) {
        return super.ask(pass);
      }
      return (features < TOO_WIDE ? ofAll : new Gathering<>(SharedPasses.this::passOfAll))
          .ask(new Asking<>(model, data, pass))
          .map(
              told -> {
                data.countRows(data.rows());
                FoldPass.Answer sums = told.answer;
                int m = told.place;
                double[] gradient = lane(told, sums.gradient(), pass.point().length);
                for (int j = 0; data.scaling().factors() != null && j < features; j++) {
                  gradient[j] *= data.columns().scale(j);
                }
                Arrays.fill(gradient, features, gradient.length, sums.slope()[m]);
                double loss = sums.loss()[m];
                boolean moments = pass.detail() == AnchorPass.Detail.MOMENTS;
                UnaryOperator<double[]> mean =
                    sum -> {
                      double[] own = moments ? sum.clone() : NONE;
                      Vectors.scale(1.0 / told.askers, own);
                      return own;
                    };
                double[] weight = {Arrays.stream(sums.curvatureWeight()).sum()};
                return new AnchorPass.Answer(
                    loss,
                    loss,
                    loss,
                    0,
                    sums.curvature()[m],
                    1,
                    gradient,
                    mean.apply(weight),
                    mean.apply(sums.first()),
                    mean.apply(sums.second()));
              });
    }

    /** This model's values, in an array of some size. */
    private double[] lane(Told<?> told, double[] sideBySide, int size) {
      int k = lanes(told.askers);
      double[] own = new double[size];
      for (int j = 0, at = told.place; at < sideBySide.length; j++, at += k) {
        own[j] = sideBySide[at];
      }
      return own;
    }

    @Override
    public Inquiry<SelectedPass.Answer> ask(SelectedPass pass) {
      return ofSome
          .ask(new Asking<>(model, problem.data(), pass))
          .map(
              told -> {
                problem.data().countRows(problem.data().rows());
                FoldPass.Answer sums = told.answer;
                int[] places = places(pass.features(), ((FoldPass) told.question).selected());
                double[] gradient = new double[pass.point().length];
                Arrays.setAll(
                    gradient,
                    i ->
                        i < places.length
                            ? sums.selectedGradient()[places[i] * lanes(told.askers) + told.place]
                            : sums.slope()[told.place]);
                return new SelectedPass.Answer(sums.loss()[told.place], gradient);
              });
    }

    @Override
    public Inquiry<Grams> grams(CurvatureSample sample) {
      Data data = problem.data();
      return ofGrams
          .ask(new Asking<>(model, data, sample))
          .map(
              told -> {
                CurvatureGrams asked = (CurvatureGrams) told.question;
                double[] parts = told.answer.triangles();
                double[] own = new double[asked.size()];
                for (int part = 0; part * own.length < parts.length; part++) {
                  if (part != told.place + 1) {
                    Vectors.axpy(share(data), parts, part * own.length, own, 0, own.length);
                  }
                }
                return new Grams(asked.sample().reweighted(share(data)), own);
              });
    }

    @Override
    public Inquiry<double[]> counts() {
      return whole.recall(new FeatureCounts()).map(FeatureCounts.Answer::counts);
    }

    @Override
    public boolean isShared() {
      return true;
    }

    @Override
    public int solvers() {
      return models;
    }
  }
}
