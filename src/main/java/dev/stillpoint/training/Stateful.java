package dev.stillpoint.training;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Something whose state goes into a checkpoint. The defaults suit one that has none. */
public interface Stateful {
  default void save(DataOutput out) throws IOException {}

  /** Reads exactly what {@link #save} wrote, into a new object made with the same options. */
  default void restore(DataInput in) throws IOException {}
}
