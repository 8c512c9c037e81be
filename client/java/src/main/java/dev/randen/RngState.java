package dev.randen;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An Rng's memory in an engine, which is wiped and freed once its owner is out of reach. */
final class RngState extends PhantomReference<Object> {
  private static final ReferenceQueue<Object> DROPPED = new ReferenceQueue<>();
  private static final Set<RngState> OPEN = ConcurrentHashMap.newKeySet();

  static {
    var thread = new Thread(null, RngState::freeDropped, "randen-wiper", 0, false);
    thread.setDaemon(true);
    thread.start();
  }

  final Engine engine = Engine.get();
  private int address;

  RngState(Object owner, String export, Object... inputs) {
    super(owner, DROPPED);
    // Whoever opens an Rng frees two, since a single thread, as in a Cleaner, would fall behind.
    for (int i = 0; i < 2 && DROPPED.poll() instanceof RngState dropped; i++) {
      dropped.free();
    }
    address = engine.call(export, inputs);
    OPEN.add(this);
    reachabilityFence(owner);
  }

  /** The caller holds the engine's lock for as long as it uses the address. */
  int address() {
    if (address == 0) {
      throw new IllegalStateException("this Rng is closed");
    }
    return address;
  }

  boolean isOpen() {
    return OPEN.contains(this);
  }

  void free() {
    if (OPEN.remove(this)) {
      clear();
      synchronized (engine) {
        engine.free(address);
        address = 0;
      }
    }
  }

  private static void freeDropped() {
    while (true) {
      try {
        ((RngState) DROPPED.remove()).free();
      } catch (InterruptedException stopped) {
        return;
      }
    }
  }
}
