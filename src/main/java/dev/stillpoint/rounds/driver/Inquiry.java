package dev.stillpoint.rounds.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A computation that asks the shards and is told. It never waits: it is either done, or holds its
 * next questions and what to do with their answers. So {@link #all} can gather the questions of
 * many into one round, and {@link #run} is the only loop that calls the data.
 */
public final class Inquiry<T> {
  private final List<Rounds.Pending> asked;
  private final @Nullable Supplier<Inquiry<T>> told;
  private final @Nullable T value;

  private Inquiry(
      List<Rounds.Pending> asked, @Nullable Supplier<Inquiry<T>> told, @Nullable T value) {
    this.asked = asked;
    this.told = told;
    this.value = value;
  }

  /** One that is done. */
  public static <T> Inquiry<T> of(T value) {
    return new Inquiry<>(List.of(), null, value);
  }

  static <T> Inquiry<T> asking(List<Rounds.Pending> asked, Supplier<Inquiry<T>> told) {
    return new Inquiry<>(asked, told, null);
  }

  /** Goes on with another inquiry once this one is done. */
  public <U> Inquiry<U> then(Function<? super T, Inquiry<U>> next) {
    Supplier<Inquiry<T>> rest = told;
    return rest == null
        ? next.apply(Objects.requireNonNull(value))
        : asking(asked, () -> rest.get().then(next));
  }

  public <U> Inquiry<U> map(Function<? super T, U> function) {
    return then(found -> of(function.apply(found)));
  }

  /** Repeats a step for as long as it returns true. */
  public static Inquiry<Boolean> repeat(Supplier<Inquiry<Boolean>> step) {
    Inquiry<Boolean> now = step.get();
    while (now.told == null && Boolean.TRUE.equals(now.value)) {
      now = step.get();
    }
    return now.then(again -> again ? repeat(step) : of(false));
  }

  /**
   * Runs inquiries side by side. Those that need a pass wait until all do, so that they share it.
   * Each is told exactly what it would be told alone.
   */
  public static <T> Inquiry<List<T>> all(List<Inquiry<T>> inquiries) {
    return all(inquiries, false);
  }

  /** The same; in parallel they go on from their answers on several threads. */
  public static <T> Inquiry<List<T>> all(List<Inquiry<T>> inquiries, boolean parallel) {
    boolean passesWait = inquiries.stream().anyMatch(one -> one.told != null && !one.needsPass());
    List<Rounds.Pending> asked = new ArrayList<>();
    for (Inquiry<T> one : inquiries) {
      if (!(passesWait && one.needsPass())) {
        asked.addAll(one.asked);
      }
    }
    if (asked.isEmpty()) {
      return of(inquiries.stream().map(one -> Objects.requireNonNull(one.value)).toList());
    }
    return asking(
        asked,
        () ->
            all(
                (parallel ? inquiries.parallelStream() : inquiries.stream())
                    .map(
                        one ->
                            one.told == null || (passesWait && one.needsPass())
                                ? one
                                : one.told.get())
                    .toList(),
                parallel));
  }

  /** As {@link #all}, for two of different types. */
  @SuppressWarnings("unchecked") // Each value comes back in its place.
  public static <A, B, T> Inquiry<T> both(
      Inquiry<A> one, Inquiry<B> other, BiFunction<A, B, T> join) {
    return Inquiry.<Object>all(List.of(one.map(found -> found), other.map(found -> found)))
        .map(found -> join.apply((A) found.get(0), (B) found.get(1)));
  }

  private boolean needsPass() {
    for (Rounds.Pending each : asked) {
      if (each.request().isPass()) {
        return true;
      }
    }
    return false;
  }

  /** Puts the questions to the shards, round after round, until the answer is there. */
  public T run() {
    return runWhile(() -> true).orElseThrow();
  }

  /** As {@link #run}, but gives up if told so between two rounds. */
  public Optional<T> runWhile(BooleanSupplier proceed) {
    Inquiry<T> now = this;
    while (now.told != null) {
      Rounds.serve(now.asked);
      now = now.told.get();
      if (now.told != null && !proceed.getAsBoolean()) {
        return Optional.empty();
      }
    }
    return Optional.of(Objects.requireNonNull(now.value));
  }
}
