package dev.stillpoint.engine;

import dev.stillpoint.parallel.Packet;
import java.util.List;

/** A resident task, as the driver sees it. */
abstract sealed class Member permits LocalMember, RemoteMember {
  final Greeting greeting;
  final Order order = new Order();

  /** To be run once for each order, when its answer is ready. */
  final Runnable answered;

  Member(Greeting greeting, Runnable answered) {
    this.greeting = greeting;
    this.answered = answered;
  }

  /** Hands the order to the task. */
  abstract void post();

  abstract List<Packet> answer();

  /** Frees what a large answer took, in a round that the task sits out. */
  abstract void rest();

  /** Tells the task to end. Any thread may call this, at any time. */
  abstract void dismiss();
}
