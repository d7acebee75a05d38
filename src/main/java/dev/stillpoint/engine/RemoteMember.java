package dev.stillpoint.engine;

import dev.stillpoint.parallel.Packet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * A resident task in another JVM, and both ends of the talk with it. The task always has one call
 * open: it carries the task's last answer, and the driver's reply to it is the next order. So a
 * round is one round trip. A message with no packets asks for the next chunk of a long order, or,
 * from the driver, ends the task.
 */
final class RemoteMember extends Member {
  private final ChunkReader incoming = new ChunkReader();
  private @Nullable ChunkWriter outgoing;
  private @Nullable Consumer<byte[]> openCall;
  private boolean dismissed;

  RemoteMember(Greeting greeting, Runnable answered, Consumer<byte[]> openCall) {
    super(greeting, answered);
    this.openCall = openCall;
  }

  /** The life of the task, on its executor. */
  static void run(
      SparkInternals.Line driver, Greeting greeting, HeldShards shards, TaskContext context) {
    ChunkReader orders = new ChunkReader();
    List<Packet> message = List.of(greeting.toPacket());
    while (true) {
      ChunkWriter writer = new ChunkWriter(greeting.task(), message);
      byte[] chunk = writer.next();
      for (; writer.hasNext(); chunk = writer.next()) {
        driver.send(chunk);
      }
      while (!orders.accept(driver.ask(chunk))) {
        chunk = ChunkWriter.empty(greeting.task());
      }
      if (orders.packets().isEmpty()) {
        return;
      }
      context.killTaskIfInterrupted();
      shards.serve(orders.packets());
      message = shards.answer();
    }
  }

  /** Takes a chunk from the task, on the RPC thread. */
  void receive(byte[] chunk, Consumer<byte[]> call) {
    boolean complete = false;
    // The driver's thread, once woken, must not find the lock still taken.
    synchronized (this) {
      if (dismissed) {
        call.accept(ChunkWriter.empty(0));
      } else if (outgoing != null && outgoing.hasNext()) {
        call.accept(outgoing.next());
      } else if (incoming.accept(chunk)) {
        openCall = call;
        complete = true;
      }
    }
    if (complete) {
      answered.run();
    }
  }

  @Override
  synchronized void post() {
    outgoing = new ChunkWriter(0, order.message());
    reply(outgoing.next());
  }

  @Override
  synchronized List<Packet> answer() {
    return incoming.packets();
  }

  @Override
  synchronized void rest() {
    incoming.packets().clear();
  }

  @Override
  synchronized void dismiss() {
    dismissed = true;
    reply(ChunkWriter.empty(0));
  }

  private void reply(byte[] chunk) {
    Consumer<byte[]> call = openCall;
    openCall = null;
    if (call != null) {
      call.accept(chunk);
    }
  }
}
