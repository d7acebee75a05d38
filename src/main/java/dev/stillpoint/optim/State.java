package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes and reads the pieces of an optimiser's state, bit for bit. */
public final class State {
  private static final int DOUBLES_AT_ONCE = 1 << 13;

  private State() {}

  public static void write(DataOutput out, double... values) throws IOException {
    out.writeInt(values.length);
    ByteBuffer buffer = ByteBuffer.allocate(8 * Math.min(values.length, DOUBLES_AT_ONCE));
    for (int at = 0; at < values.length; at += DOUBLES_AT_ONCE) {
      int count = Math.min(DOUBLES_AT_ONCE, values.length - at);
      buffer.asDoubleBuffer().put(values, at, count);
      out.write(buffer.array(), 0, 8 * count);
    }
  }

  public static double[] read(DataInput in) throws IOException {
    double[] values = new double[in.readInt()];
    ByteBuffer buffer = ByteBuffer.allocate(8 * Math.min(values.length, DOUBLES_AT_ONCE));
    for (int at = 0; at < values.length; at += DOUBLES_AT_ONCE) {
      int count = Math.min(DOUBLES_AT_ONCE, values.length - at);
      in.readFully(buffer.array(), 0, 8 * count);
      buffer.asDoubleBuffer().get(values, at, count);
    }
    return values;
  }

  static void readInto(DataInput in, double[] values) throws IOException {
    System.arraycopy(read(in), 0, values, 0, values.length);
  }

  public static void write(DataOutput out, Measurement m) throws IOException {
    out.writeLong(m.step());
    write(
        out,
        m.passes(),
        m.objective(),
        m.gradientNorm(),
        m.gap(),
        m.loss(),
        m.validationLoss(),
        m.stepSize(),
        m.batchEstimate(),
        m.secondMoment(),
        m.weightNorm());
  }

  public static Measurement readMeasurement(DataInput in) throws IOException {
    long step = in.readLong();
    double[] v = read(in);
    return new Measurement(step, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9]);
  }

  static void write(DataOutput out, @Nullable Result result) throws IOException {
    out.writeBoolean(result != null);
    if (result == null) {
      return;
    }
    out.writeUTF(result.outcome().name());
    write(out, result.parameters());
    write(out, result.measurement());
    out.writeBoolean(result.gapProven());
  }

  static @Nullable Result readResult(DataInput in) throws IOException {
    if (!in.readBoolean()) {
      return null;
    }
    return new Result(
        Outcome.valueOf(in.readUTF()), read(in), readMeasurement(in), in.readBoolean());
  }
}
