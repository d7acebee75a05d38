package dev.stillpoint.optim;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What {@link Svrg} has learnt from its epochs so far: how boldly to step, and how hard to work.
 */
final class Pace {
  /** An epoch is slow if it leaves more than this share of the estimated gap. */
  private static final double SLOW = 0.4;

  private static final int SLOW_EPOCHS_A_LEVEL = 2;

  /** Steps this many times shorter than Newton's get less from an epoch than exact ones would. */
  private static final double TOO_SHARP = 16;

  /** The preconditioner is rebuilt once f has changed by this share. */
  private static final double STALE = 0.02;

  private static final int IDLE_EPOCHS_TO_STALL = 12;

  /** Values of f closer than this, relatively, cannot be told apart. */
  private static final double ROUNDING = 1e-13;

  private static final double VANISHED = 1e-28;

  Effort effort;
  int epoch;

  /** The share of the largest stable step that is taken. */
  double boldness = 1;

  private double sharpness = 1;

  /** f at the last anchor that was kept, and how far it fell there. */
  double objective = Double.POSITIVE_INFINITY;

  double fall = Double.POSITIVE_INFINITY;

  /** f at the start. */
  double firstObjective;

  private double builtAt = Double.NaN;
  private double estimate = Double.POSITIVE_INFINITY;
  private double lowestEstimate = Double.POSITIVE_INFINITY;
  private int slowEpochs;
  private int idleEpochs;

  Pace(Effort effort) {
    this.effort = effort;
  }

  /** Whether one value of f is above another by more than rounding. */
  static boolean exceeds(double one, double other) {
    return !(one <= other * (1 + ROUNDING));
  }

  /** After an epoch that raised f. */
  void retreat() {
    if (epoch > 1) {
      raiseEffort();
    }
    boldness /= 4;
    idleEpochs++;
    builtAt = Double.NaN;
  }

  /** After an epoch that was kept, with the estimate of the gap that it left. */
  void proceed(double next, double nextEstimate) {
    boldness = Math.min(1, 2 * boldness);
    firstObjective = epoch == 0 ? next : firstObjective;
    fall = objective - next;
    objective = next;
    slowEpochs = epoch > 2 && nextEstimate > SLOW * estimate ? slowEpochs + 1 : 0;
    if (slowEpochs == SLOW_EPOCHS_A_LEVEL) {
      raiseEffort();
    }
    boolean progressed = fall > ROUNDING * next || nextEstimate < 0.5 * lowestEstimate;
    idleEpochs = progressed ? 0 : idleEpochs + 1;
    lowestEstimate = progressed ? Math.min(lowestEstimate, nextEstimate) : lowestEstimate;
    estimate = nextEstimate;
  }

  private void raiseEffort() {
    slowEpochs = 0;
    Effort raised = effort.raised();
    builtAt = raised.level() == effort.level() ? builtAt : Double.NaN;
    effort = raised;
  }

  /** Takes the sharpness that a batch sees under a new preconditioner. */
  void noteSharpness(double found) {
    sharpness = found;
    if (found > TOO_SHARP && !effort.problem().hasProx()) {
      raiseEffort();
    }
  }

  /** The objective is about to change, so its past values say nothing. */
  void forget() {
    builtAt = Double.NaN;
    estimate = Double.POSITIVE_INFINITY;
    lowestEstimate = Double.POSITIVE_INFINITY;
  }

  boolean needsPreconditioner() {
    return !(builtAt - objective <= STALE * objective && fall <= STALE * objective);
  }

  void built(double at) {
    builtAt = at;
  }

  /** Whether rounding has put an end to all progress. */
  boolean hasStalled() {
    return idleEpochs >= IDLE_EPOCHS_TO_STALL;
  }

  /** Whether f is so near 0 that its curvature would soon underflow. */
  boolean hasVanished() {
    return objective <= VANISHED * firstObjective;
  }

  double stepSize() {
    return boldness / Math.max(1, sharpness);
  }

  void save(DataOutput out) throws IOException {
    for (int count : new int[] {effort.level(), epoch, slowEpochs, idleEpochs}) {
      out.writeInt(count);
    }
    State.write(
        out,
        boldness,
        sharpness,
        objective,
        fall,
        builtAt,
        estimate,
        lowestEstimate,
        firstObjective);
  }

  void restore(DataInput in) throws IOException {
    effort = effort.at(in.readInt());
    epoch = in.readInt();
    slowEpochs = in.readInt();
    idleEpochs = in.readInt();
    double[] values = State.read(in);
    boldness = values[0];
    sharpness = values[1];
    objective = values[2];
    fall = values[3];
    builtAt = values[4];
    estimate = values[5];
    lowestEstimate = values[6];
    firstObjective = values[7];
  }
}
