package dev.randen;

/** A replay's draws differ from its record's. The message names the draw and both calls. */
public final class DivergedException extends RuntimeException {
  DivergedException(String message) {
    super(message);
  }
}
