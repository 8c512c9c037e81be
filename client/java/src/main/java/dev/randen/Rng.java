package dev.randen;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.RandomAccess;
import java.util.UUID;

/**
 * One request's generator. Every call gives new values at once, and goes into its record.
 *
 * <p>Threads may share it, but a replay needs the same order of calls under each name. So give each
 * thread a {@link #child}.
 */
public final class Rng extends Random implements AutoCloseable {
  // docs/reference/rng.md freezes these numbers.
  private static final int BYTES = 0;
  private static final int UUIDS = 1;
  private static final int TEXT = 2;
  private static final int SYMBOLS = 3;
  private static final int SHUFFLE = 4;
  private static final int SAMPLE = 5;
  private static final int CHOICE = 6;
  private static final int WEIGHTED_SAMPLE = 7;
  private static final int WEIGHTED_CHOICE = 8;
  private static final int INTEGER = 16;
  private static final int UNIFORM = 17;
  private static final int NORMAL = 18;
  private static final int EXPONENTIAL = 19;
  private static final int BERNOULLI = 20;
  private static final int SINGLE = 64;
  private static final byte TEXT_END = (byte) 255;

  private final RngState state;
  // A child keeps the root alive, whose end frees the state.
  private final Rng root;
  private final int name;
  private final boolean finishesOnClose;

  Rng(boolean finishesOnClose, String export, Object... inputs) {
    super(0);
    this.state = new RngState(this, export, inputs);
    this.root = this;
    this.name = 0;
    this.finishesOnClose = finishesOnClose;
  }

  private Rng(Rng root, int name) {
    super(0);
    this.state = root.state;
    this.root = root;
    this.name = name;
    this.finishesOnClose = false;
  }

  /** The Rng of the session with this seed and no key, which needs no daemon: for tests. */
  public static Rng fromSeed(String seed) {
    return new Rng(false, "randen_rng_open_seed", requireNonNull(seed), "", null);
  }

  /**
   * Gives the values of an exported record again. A draw that differs from the record throws a
   * {@link DivergedException}, and so does {@link #close} while recorded draws remain.
   */
  public static Rng replay(String exported) {
    return new Rng(true, "randen_rng_replay", requireNonNull(exported), 0);
  }

  /** A replay that goes on past a divergence, which only {@link #finish} reports. */
  public static Rng replayGoingOn(String exported) {
    return new Rng(false, "randen_rng_replay", requireNonNull(exported), 1);
  }

  /** A named part, which goes on where it last was, whatever other names draw. */
  public Rng child(String child) {
    requireNonNull(child);
    synchronized (state.engine) {
      return new Rng(root, state.engine.call("randen_rng_child", state.address(), name, child));
    }
  }

  /** From {@code min} to {@code max}, both included. */
  public long integer(long min, long max) {
    return draw(INTEGER, 1, min, max).getLong();
  }

  public int integer(int min, int max) {
    return (int) integer((long) min, (long) max);
  }

  /** From {@code min} up to, but not including, {@code max}. */
  public double uniform(double min, double max) {
    return draw(UNIFORM, 1, min, max).getDouble();
  }

  public double normal(double mean, double stddev) {
    return draw(NORMAL, 1, mean, stddev).getDouble();
  }

  public double exponential(double rate) {
    return draw(EXPONENTIAL, 1, rate).getDouble();
  }

  public boolean bernoulli(double p) {
    return draw(BERNOULLI, 1, p).getLong() != 0;
  }

  /** One value of any distribution, as in {@code number(Distributions.gamma(2))}. */
  public double number(Distribution.Reals distribution) {
    return drawOne(distribution).getDouble();
  }

  public long number(Distribution.Integers distribution) {
    return drawOne(distribution).getLong();
  }

  /** Vectors come as their numbers in turn. */
  public double[] numbers(Distribution.Reals distribution, int count) {
    var drawn = draw(distribution.kind, count, distribution.arguments).asDoubleBuffer();
    var values = new double[drawn.remaining()];
    drawn.get(values);
    return values;
  }

  public long[] numbers(Distribution.Integers distribution, int count) {
    return longsOf(draw(distribution.kind, count, distribution.arguments));
  }

  public float[] singles(Distribution.Reals distribution, int count) {
    var drawn = draw(distribution.kind + SINGLE, count, distribution.arguments).asFloatBuffer();
    var values = new float[drawn.remaining()];
    drawn.get(values);
    return values;
  }

  public byte[] bytes(int size) {
    return draw(BYTES, size).array();
  }

  public UUID uuid() {
    return uuids(1).get(0);
  }

  public List<UUID> uuids(int count) {
    return textsOf(draw(UUIDS, count)).stream().map(UUID::fromString).toList();
  }

  /** A text of letters and digits. */
  public String text(int length) {
    return texts(1, length).get(0);
  }

  public List<String> texts(int count, int length) {
    return textsOf(draw(TEXT, count, (long) length));
  }

  public List<String> texts(int count, int length, String alphabet) {
    return textsOf(draw(TEXT, count, (long) length, Engine.encode(alphabet)));
  }

  /** Each symbol counts as one letter. */
  public List<String> texts(int count, int length, List<String> symbols) {
    var joined = new ByteArrayOutputStream();
    for (var symbol : symbols) {
      joined.writeBytes(Engine.encode(symbol));
      joined.write(TEXT_END);
    }
    return textsOf(draw(SYMBOLS, count, (long) length, joined.toByteArray()));
  }

  /** The items in a random order, as a new list. The record has only their number. */
  public <T> List<T> shuffled(List<T> items) {
    return pick(items, shuffleIndices(items.size(), items.size()));
  }

  /** Picks no item twice. */
  public <T> List<T> sample(List<T> items, int count) {
    return pick(items, sampleIndices(items.size(), count, false));
  }

  public <T> List<T> sample(List<T> items, int count, double[] weights) {
    return pick(items, sampleIndices(weightsOf(items, weights), count, false));
  }

  public <T> T choice(List<T> items) {
    return items.get((int) draw(CHOICE, 1, (long) items.size()).getLong());
  }

  public <T> T choice(List<T> items, double[] weights) {
    return items.get((int) sampleIndices(weightsOf(items, weights), 1, true)[0]);
  }

  /** The first {@code count} of the integers below {@code size} in a random order. */
  public long[] shuffleIndices(long size, int count) {
    return longsOf(draw(SHUFFLE, count, size));
  }

  public long[] sampleIndices(long population, int count, boolean replace) {
    return longsOf(draw(replace ? CHOICE : SAMPLE, count, population));
  }

  public long[] sampleIndices(double[] weights, int count, boolean replace) {
    int kind = replace ? WEIGHTED_CHOICE : WEIGHTED_SAMPLE;
    return longsOf(draw(kind, count, requireNonNull(weights)));
  }

  /** The whole Rng's. Downstream services get children of this session, never the session. */
  public String token() {
    return describe("randen_rng_token", null);
  }

  /** One line for a log, with the whole Rng's draws so far. It is as safe there as the token. */
  public String record() {
    return describe("randen_rng_record", 0);
  }

  /** The record with the Rng's key. It is a secret, which replays this Rng and no other. */
  public String exportRecord() {
    return describe("randen_rng_record", 1);
  }

  /** A hash of the key, to publish before a draw that the exported record is to prove. */
  public String commitment() {
    return describe("randen_rng_commitment", null);
  }

  /** Throws if this is a replay that has diverged, or that has recorded draws left. */
  public void finish() {
    describe("randen_rng_finish", null);
  }

  /** Wipes and frees the Rng now, rather than when it is collected. On a child it does nothing. */
  @Override
  public void close() {
    try {
      if (finishesOnClose && state.isOpen()) {
        finish();
      }
    } finally {
      if (root == this) {
        state.free();
      }
    }
  }

  // Random's other methods are built on those below, which are one readable draw each.

  @Override
  public void setSeed(long seed) {
    // Random's constructor calls this.
    if (state != null) {
      throw new UnsupportedOperationException("an Rng takes no new seed: see Rng.fromSeed");
    }
  }

  @Override
  protected int next(int bits) {
    return (int) integer(0, (1L << bits) - 1);
  }

  @Override
  public int nextInt(int bound) {
    return (int) nextLong(0, bound);
  }

  @Override
  public int nextInt(int origin, int bound) {
    return (int) nextLong(origin, bound);
  }

  @Override
  public long nextLong() {
    return integer(Long.MIN_VALUE, Long.MAX_VALUE);
  }

  @Override
  public long nextLong(long bound) {
    return nextLong(0, bound);
  }

  @Override
  public long nextLong(long origin, long bound) {
    if (bound <= origin) {
      throw new IllegalArgumentException("the bound must be above " + origin + ", not " + bound);
    }
    return integer(origin, bound - 1);
  }

  @Override
  public double nextDouble() {
    return uniform(0, 1);
  }

  @Override
  public double nextGaussian() {
    return normal(0, 1);
  }

  @Override
  public double nextGaussian(double mean, double stddev) {
    return normal(mean, stddev);
  }

  @Override
  public double nextExponential() {
    return exponential(1);
  }

  @Override
  public void nextBytes(byte[] bytes) {
    draw(BYTES, bytes.length).get(bytes);
  }

  private ByteBuffer draw(int kind, int count, Object... arguments) {
    synchronized (state.engine) {
      int address = state.address();
      // From here on the lock keeps the collector from freeing the state.
      Reference.reachabilityFence(root);
      return state.engine.draw(address, name, kind, count, arguments);
    }
  }

  private String describe(String export, Integer flag) {
    synchronized (state.engine) {
      int address = state.address();
      Reference.reachabilityFence(root);
      return flag == null
          ? state.engine.text(export, address)
          : state.engine.text(export, address, flag);
    }
  }

  private ByteBuffer drawOne(Distribution distribution) {
    if (distribution.givesVectors) {
      throw new IllegalArgumentException("this distribution gives vectors: use numbers()");
    }
    return draw(distribution.kind, 1, distribution.arguments);
  }

  private static long[] longsOf(ByteBuffer drawn) {
    var values = new long[drawn.remaining() / Long.BYTES];
    drawn.asLongBuffer().get(values);
    return values;
  }

  private static List<String> textsOf(ByteBuffer drawn) {
    var texts = new ArrayList<String>();
    for (int start = 0, end = 0; end < drawn.limit(); end++) {
      if (drawn.get(end) == TEXT_END) {
        texts.add(new String(drawn.array(), start, end - start, UTF_8));
        start = end + 1;
      }
    }
    return texts;
  }

  private static <T> List<T> pick(List<T> items, long[] indices) {
    var indexed = items instanceof RandomAccess ? items : new ArrayList<>(items);
    var picked = new ArrayList<T>(indices.length);
    for (long index : indices) {
      picked.add(indexed.get((int) index));
    }
    return picked;
  }

  private static double[] weightsOf(List<?> items, double[] weights) {
    if (weights.length != items.size()) {
      throw new IllegalArgumentException(
          "there are " + weights.length + " weights for " + items.size() + " items");
    }
    return weights;
  }
}
