package dev.stillpoint.parallel.worker;

import dev.stillpoint.parallel.Packet;
import dev.stillpoint.parallel.ShardArrays;

/**
 * The worker's end of an exchange with an encoding of its own, where even a {@link Question} would
 * cost too much. A session has one of each kind, made by a public constructor from its {@link
 * LocalData}.
 */
public interface Service {
  void serve(Packet.Reader in, ShardArrays arrays, Packet out);
}
