package dev.randen;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.dylibso.chicory.runtime.Memory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class RngTest {
  static final List<Integer> DECK = IntStream.range(0, 52).boxed().toList();

  final Rng rng = Rng.fromSeed("test");

  static void inThreads(int count, IntConsumer job) throws Exception {
    var pool = Executors.newFixedThreadPool(count);
    var jobs = new ArrayList<Callable<Object>>();
    IntStream.range(0, count).forEach(i -> jobs.add(Executors.callable(() -> job.accept(i))));
    for (var done : pool.invokeAll(jobs)) {
      done.get();
    }
    pool.shutdown();
  }

  static void refuses(String mentions, Executable call) {
    var message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(mentions), message);
  }

  static boolean holds(Engine engine, byte[] secret) throws Exception {
    var field = Engine.class.getDeclaredField("memory");
    field.setAccessible(true);
    synchronized (engine) {
      var memory = (Memory) field.get(engine);
      var all = memory.readBytes(0, memory.pages() * Memory.PAGE_SIZE);
      return new String(all, ISO_8859_1).contains(new String(secret, ISO_8859_1));
    }
  }

  @Test
  void librariesDrawFromItAndReplay() {
    Function<Rng, List<Object>> job =
        from -> {
          var deck = new ArrayList<>(DECK);
          Collections.shuffle(deck, from);
          assertNotEquals(DECK, deck);
          RandomGenerator generator = from;
          var dice = generator.ints(200, 1, 7).distinct().sorted().boxed().toList();
          assertEquals(List.of(1, 2, 3, 4, 5, 6), dice);
          return List.of(deck, generator.nextFloat(), generator.nextInt(), generator.nextBoolean());
        };
    var values = job.apply(rng);
    try (var replay = Rng.replay(rng.record())) {
      assertEquals(values, job.apply(replay));
    }
  }

  @Test
  void theMethodsOfRandomAreTheUsualDraws() {
    var twin = Rng.fromSeed("test");
    assertEquals(twin.integer(0, 5), rng.nextInt(6));
    assertEquals(twin.integer(-3, 5), rng.nextInt(-3, 6));
    assertEquals(twin.integer(0, 1L << 60), rng.nextLong((1L << 60) + 1));
    assertEquals(twin.integer(Long.MIN_VALUE, Long.MAX_VALUE), rng.nextLong());
    assertEquals(twin.number(Distributions.uniform()), rng.nextDouble());
    assertEquals(twin.number(Distributions.normal()), rng.nextGaussian());
    assertEquals(twin.record(), rng.record());
    assertThrows(UnsupportedOperationException.class, () -> rng.setSeed(1));
  }

  @Test
  void integersBeyondDoublesAreExact() {
    assertEquals(Long.MAX_VALUE - 2, rng.integer(Long.MAX_VALUE - 2, Long.MAX_VALUE - 2));
    var session = Session.fromSeed("demo").child("é😀").at(-1);
    var copy = Session.fromToken(" " + session.token() + "\r\n");
    assertEquals("18446744073709551615", Long.toUnsignedString(copy.draw()));
    assertEquals(List.of("é😀"), copy.path());
  }

  @Test
  void sessionsAreValuesThatPrintNoSeed() {
    var session = Session.fromSeed("demo").child("a").at(-1);
    assertEquals(Set.of(session), new HashSet<>(List.of(Session.fromToken(session.token()))));
    assertNotEquals(session, Session.fromSeed("other").child("a").at(-1));
    assertEquals("Session[keyId=, path=[a], draw=18446744073709551615]", session.toString());
  }

  @Test
  void itemsArePickedByTheirIndices() {
    var twin = Rng.fromSeed("test");
    assertEquals(twin.shuffleIndices(52, 52)[51], (long) rng.shuffled(DECK).get(51));
    assertEquals(twin.sampleIndices(52, 5, false)[4], (long) rng.sample(DECK, 5).get(4));
    assertEquals(twin.shuffled(DECK), rng.shuffled(new LinkedList<>(DECK)));
    assertEquals("b", rng.choice(List.of("a", "b"), new double[] {0, 1}));
    var weights = new double[5000];
    weights[4321] = 1;
    assertEquals(4321, rng.sampleIndices(weights, 1, false)[0]);
    assertEquals(List.of(), rng.shuffled(List.of()));
  }

  @Test
  void badCallsNameTheirCauseAndDrawNothing() {
    final var before = rng.record();
    refuses("max", () -> rng.integer(6, 1));
    refuses("stddev", () -> rng.normal(0, Double.NaN));
    refuses("negative", () -> rng.bytes(-1));
    refuses("limit", () -> rng.bytes(Integer.MAX_VALUE));
    refuses("bound", () -> rng.nextInt(0));
    refuses("surrogate", () -> rng.child("a" + Character.MIN_HIGH_SURROGATE));
    refuses("limit", () -> rng.child("a".repeat(20_000)));
    refuses("population", () -> rng.choice(List.of()));
    refuses("1 weights for 52", () -> rng.choice(DECK, new double[1]));
    refuses("vectors", () -> rng.number(Distributions.dirichlet(new double[] {1, 2})));
    refuses("[mean, stddev]", () -> Distributions.normal().each("sd", new double[1]));
    refuses("token", () -> Session.fromToken("randen1.seed.x"));
    assertThrows(NullPointerException.class, () -> rng.child(null));
    assertEquals(before, rng.record());
  }

  @Test
  void threadsWithChildrenGiveOneRecord() throws Exception {
    var twin = Rng.fromSeed("test");
    IntStream.range(0, 8).forEach(i -> twin.child("" + i).doubles(500).sum());
    inThreads(8, i -> rng.child("" + i).doubles(500).sum());
    assertEquals(twin.record(), rng.record());
  }

  @Test
  void anInterruptedThreadStillDraws() {
    var expected = Rng.fromSeed("test").shuffled(DECK);
    Thread.currentThread().interrupt();
    var got = rng.shuffled(DECK);
    assertTrue(Thread.interrupted());
    assertEquals(expected, got);
  }

  @Test
  void anInterruptedThreadStartsAnEngine() throws Exception {
    var constructor = Engine.class.getDeclaredConstructor();
    constructor.setAccessible(true);
    Thread.currentThread().interrupt();
    try {
      assertEquals(rng.token(), constructor.newInstance().text("randen_token_new", "test", ""));
    } finally {
      assertTrue(Thread.interrupted());
    }
  }

  @Test
  void closingWipesTheKeyAndEndsTheChildren() throws Exception {
    var key = rng.bytes(32);
    var keyed = new Rng(false, "randen_rng_open_seed", "seed", "0123456789abcdef", key);
    var child = keyed.child("a");
    child.close();
    keyed.exportRecord();
    assertTrue(holds(Engine.get(), key));
    keyed.close();
    keyed.close();
    assertFalse(holds(Engine.get(), key));
    assertThrows(IllegalStateException.class, child::nextLong);
  }

  @Test
  void theCollectorWipesAnRngOnceItsChildrenAreDropped() throws Exception {
    var key = rng.bytes(32);
    var child = new Rng(false, "randen_rng_open_seed", "s", "0123456789abcdef", key).child("a");
    System.gc();
    Thread.sleep(50);
    child.nextLong();
    assertTrue(holds(Engine.get(), key));
    child = null;
    Daemon.eventually(
        () -> {
          System.gc();
          return !holds(Engine.get(), key);
        });
  }

  @Test
  void droppedRngsDoNotFillTheHeap() throws Exception {
    // Together they take more than the heap that pom.xml allows.
    var seed = "s".repeat(1000);
    IntConsumer drop =
        i -> new Rng(false, "randen_rng_open_seed", seed, "0123456789abcdef", new byte[32]);
    inThreads(4, thread -> IntStream.range(0, 15_000).forEach(drop));
  }

  @Test
  void runningOutOfMemoryFailsClosedAndThenRecovers() {
    long first = Rng.fromSeed("test").nextLong();
    assertThrows(OutOfMemoryError.class, () -> rng.bytes(200 << 20));
    assertThrows(IllegalStateException.class, rng::nextLong);
    assertEquals(first, Rng.fromSeed("test").nextLong());
  }
}
