package dev.stillpoint.rounds.driver;

import dev.stillpoint.math.linalg.ShardInfo;
import dev.stillpoint.math.objective.Architecture;
import dev.stillpoint.math.sampling.Sampler;
import dev.stillpoint.rounds.Codec;
import dev.stillpoint.rounds.Columns;
import dev.stillpoint.rounds.Context;
import dev.stillpoint.rounds.Exchange;
import dev.stillpoint.rounds.Packet;
import dev.stillpoint.rounds.Scaling;
import dev.stillpoint.rounds.SharedArrays;
import dev.stillpoint.rounds.Subset;
import dev.stillpoint.rounds.worker.Question;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows as one solver sees them: under its model and scaling, with its own batches, anchor and
 * count of rows read. Example weights are scaled to a mean of 1. Those made from one another, by
 * {@link #fork} or {@link #scaled}, can share their rounds.
 */
public final class Data implements AutoCloseable {
  private final Rounds rounds;
  private final Scaling scaling;
  private final Subset subset;
  private final Session session;
  private final Map<Question<?>, Record> recalled = new HashMap<>();
  private final Map<Question<?>, Asked<?>> awaited = new HashMap<>();

  public Data(Exchange exchange, List<ShardInfo> shards, Scaling scaling) {
    this(new Rounds(exchange, shards), scaling, Subset.ALL);
  }

  private Data(Rounds rounds, Scaling scaling, Subset subset) {
    this.rounds = rounds;
    this.subset = subset;
    this.scaling = scaling;
    Columns columns = new Columns(rounds.shards, scaling);
    session =
        new Session(
            columns,
            contexts(columns, shard -> Context.Draws.uniform(Sampler.all(rounds.rows, 0))));
  }

  /** The same view for another solver. */
  public Data fork() {
    return new Data(rounds, scaling, subset);
  }

  /** A view in which these features are scaled further. */
  public Data scaled(Scaling further) {
    Data view = new Data(rounds, further.after(scaling), subset);
    if (columns().powers().length == 0 && view.columns().powers().length == 0) {
      synchronized (this) {
        view.recalled.putAll(recalled);
      }
      view.recalled.keySet().removeIf(question -> !question.ignoresScaling());
    }
    return view;
  }

  /** A view of some of all the rows, on the features as stored. */
  public Data within(Subset rows) {
    return new Data(rounds, Scaling.none(shape()), rows);
  }

  public Subset subset() {
    return subset;
  }

  public Architecture shape() {
    return scaling.shape();
  }

  public Scaling scaling() {
    return scaling;
  }

  public Columns columns() {
    return session.columns;
  }

  public List<ShardInfo> shards() {
    return rounds.shards;
  }

  public long rows() {
    return rounds.rows;
  }

  /** The number of stored entries: the cost of a pass. */
  public long entries() {
    return rounds.entries;
  }

  /** The sum of the example weights as given. */
  public double weight() {
    return subset.without() >= 0 ? subset.weight() : rounds.weight;
  }

  /** The rows read for this view, by batches and passes alike. */
  public long rowsRead() {
    return session.rowsRead;
  }

  /** The same over n. */
  public double passes() {
    return (double) session.rowsRead / rounds.rows;
  }

  /** What the shards have sent in answer to this view. */
  public long bytesReceived() {
    return session.bytesReceived;
  }

  /** Adds to {@link #rowsRead}. Passes count themselves. */
  public void countRows(long rows) {
    session.rowsRead += rows;
  }

  /** The rounds with a pass in them, of this view and all that share with it. */
  public long sharedPasses() {
    return rounds.passes;
  }

  /** Sets how each shard draws batches. The workers forget the anchor. */
  public void drawWith(IntFunction<Context.Draws> draws) {
    session.setContext(contexts(session.columns, draws));
  }

  public <A extends Record> Inquiry<A> ask(Question<A> question) {
    Question<?> replay = question.replay();
    if (replay != null) {
      session.setAnchor(replay);
    }
    Asked<A> asked = asked(question);
    return send(asked, () -> Inquiry.of(asked.total()));
  }

  private <A extends Record> Asked<A> asked(Question<A> question) {
    Asked<A> asked = new Asked<>(() -> question);
    asked.question = question;
    return asked;
  }

  /**
   * One pass for several inquiries that run side by side. It is made when its round begins, so
   * until then each may add to it, and it is asked once for all.
   */
  public <A extends Record> Supplier<Inquiry<A>> share(Supplier<Question<A>> question) {
    Asked<A> asked = new Asked<>(question);
    return () -> send(asked, () -> Inquiry.of(asked.total()));
  }

  /** Asks only the first time: for a question without arrays, whose answer nobody changes. */
  @SuppressWarnings("unchecked") // A question's answer is stored under it.
  public synchronized <A extends Record> Inquiry<A> recall(Question<A> question) {
    A known = (A) recalled.get(question);
    if (known != null) {
      return Inquiry.of(known);
    }
    // Those who recall it in the same round share it.
    Asked<A> asked =
        (Asked<A>)
            awaited.compute(
                question,
                (key, open) -> open == null || open.total != null ? asked(question) : open);
    return send(
        asked,
        () -> {
          synchronized (this) {
            recalled.put(question, asked.total());
          }
          return Inquiry.of(asked.total());
        });
  }

  /** Sends a request, and goes on once it has read its replies. */
  public <T> Inquiry<T> send(Request request, Supplier<Inquiry<T>> next) {
    return Inquiry.asking(List.of(new Rounds.Pending(rounds, session, request)), next);
  }

  /** Frees what the workers remember for this view. */
  @Override
  public void close() {
    rounds.close(session);
  }

  private IntFunction<Context> contexts(Columns columns, IntFunction<Context.Draws> draws) {
    double weightScale = rounds.rows / weight();
    return shard ->
        new Context(
            scaling.shape(),
            weightScale,
            columns.powers(),
            columns.metric(),
            columns.centring(),
            scaling.outputScale(),
            draws.apply(shard),
            subset);
  }

  private final class Asked<A extends Record> implements Request {
    private final Supplier<Question<A>> maker;
    private @Nullable Question<A> question;
    private @Nullable A total;

    Asked(Supplier<Question<A>> maker) {
      this.maker = maker;
    }

    private Question<A> question() {
      question = question == null ? maker.get() : question;
      return question;
    }

    A total() {
      total = total == null ? question().zero(shape(), rounds.shards.size()) : total;
      return total;
    }

    @Override
    public Class<?> type() {
      return question().getClass();
    }

    @Override
    public void expect(SharedArrays sharedArrays) {
      Codec.expect(total(), session.columns, sharedArrays);
    }

    @Override
    public void write(int shard, SharedArrays sharedArrays, Packet out) {
      Codec.send(question(), session.columns, sharedArrays, out);
    }

    @Override
    public void read(int shard, Packet.Reader in) {
      total = Codec.merge(total(), in, shard);
    }

    @Override
    public boolean isPass() {
      return question == null || question.isPass();
    }

    @Override
    public double share() {
      return question().share(shape());
    }

    @Override
    public boolean needsAnchor() {
      return question().needsAnchor();
    }

    @Override
    public boolean setsAnchor() {
      return question().replay() != null;
    }
  }
}
