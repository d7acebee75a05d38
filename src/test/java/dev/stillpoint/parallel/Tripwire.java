package dev.stillpoint.parallel;

import dev.stillpoint.linalg.Shard;

/** Makes real workers that set off an action in the middle of a step or of an exact pass. */
public enum Tripwire {
  IN_A_STEP(Operation.ANCHORED_STEP, 13),
  IN_A_PASS(Operation.ANCHOR, 2);

  private final Operation operation;
  private final int occurrence;

  Tripwire(Operation operation, int occurrence) {
    this.operation = operation;
    this.occurrence = occurrence;
  }

  /** The action comes after the work and before the reply. */
  public Worker worker(Shard shard, Runnable action) {
    Worker real = new ShardWorker(shard);
    int[] seen = {0};
    return (request, reply) -> {
      real.serve(request, reply);
      if (request.reader().getInt() == operation.code() && ++seen[0] == occurrence) {
        action.run();
      }
    };
  }
}
