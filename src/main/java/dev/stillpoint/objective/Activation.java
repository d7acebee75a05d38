package dev.stillpoint.objective;

/** The function that a hidden unit applies to its input. */
public enum Activation {
  TANH,
  SOFTPLUS,
  RELU,
  IDENTITY
}
