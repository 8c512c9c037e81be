import dev.randen.Client;
import dev.randen.Rng;
import dev.randen.Rngs;
import dev.randen.v1.GetNumbersRequest;
import dev.randen.v1.Session;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A request that draws ten small values, in each way that Java can: JavaClient ADDRESS. */
final class JavaClient {
  private static final String GROUP = "Java request";
  private static final String TEN = "ten small draws";
  // Results go here, so that the compiler can't drop the work.
  private static volatile double sink;

  private interface Request {
    double run(int id) throws Exception;
  }

  /** Runs in a new JVM, and prints the nanoseconds until its first value. */
  static final class Loading {
    public static void main(String[] args) {
      long start = System.nanoTime();
      Rng.fromSeed("demo").integer(1, 6);
      System.out.println(System.nanoTime() - start);
    }
  }

  public static void main(String[] args) throws Exception {
    var java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var classpath = System.getProperty("java.class.path");
    for (int turn = 0; turn < 3; turn++) {
      var process = new ProcessBuilder(java, "-cp", classpath, Loading.class.getName()).start();
      double nanos = Double.parseDouble(process.inputReader().readLine());
      process.waitFor();
      report(GROUP, "loading, and a first draw", "randen", nanos, "call");
    }
    var mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(new byte[32], "HmacSHA256"));
    try (var client = Client.connect(args[0])) {
      var session = client.openSession().message();
      compare(TEN, "a call for each draw", 20, id -> callTen(client, session, id));
      compare(TEN, "SplittableRandom from an HMAC", 2, id -> fromHmac(mac, id));
      try (var rngs = client.rngs()) {
        compare(TEN, "randen", 20, id -> drawTen(rngs));
        if (Runtime.getRuntime().availableProcessors() > 1) {
          compareThreads(id -> drawTen(rngs));
        }
      }
    }
    var rng = Rng.fromSeed("demo");
    compare("one die", "randen", 2, id -> rng.integer(1, 6));
  }

  /** The first half of the time is for the JIT compiler. */
  private static void compare(String name, String who, int seconds, Request request)
      throws Exception {
    for (int turn = 0; turn < 10; turn++) {
      double nanos = mean(request, seconds * 100_000_000L);
      if (turn >= 5) {
        report(GROUP, name, who, nanos, "request");
      }
    }
  }

  /** Two threads' rates add up. The first turn starts the second thread's engine. */
  private static void compareThreads(Request request) throws Exception {
    var other = Executors.newSingleThreadExecutor();
    for (int turn = 0; turn < 4; turn++) {
      double alone = mean(request, 2_000_000_000L);
      var beside = other.submit(() -> mean(request, 2_000_000_000L));
      double together = 1 / (1 / mean(request, 2_000_000_000L) + 1 / beside.get());
      if (turn > 0) {
        report("two threads", "Java requests", "one thread", alone, "request");
        report("two threads", "Java requests", "randen", together, "request");
      }
    }
    other.shutdown();
  }

  /** Makes requests for so many nanoseconds, and returns those that each took. */
  private static double mean(Request request, long nanos) throws Exception {
    long start = System.nanoTime();
    int count = 0;
    double sum = 0;
    while (count % 32 != 0 || System.nanoTime() - start < nanos) {
      sum += request.run(count++);
    }
    sink = sum;
    return (double) (System.nanoTime() - start) / count;
  }

  private static void report(String group, String name, String who, double nanos, String unit) {
    var row = "{'group': '%s', 'case': '%s', 'who': '%s', 'ns': %s, 'unit': '%s'}%n";
    System.out.printf(row.replace('\'', '"'), group, name, who, nanos, unit);
  }

  private static double drawTen(Rngs rngs) {
    try (var rng = rngs.next()) {
      double sum = 0;
      for (int i = 0; i < 2; i++) {
        sum += rng.integer(1, 6) + rng.uniform(0, 1) + (rng.bernoulli(0.25) ? 1 : 0);
        sum += rng.integer(0, 999) + rng.normal(100, 15);
      }
      return sum + rng.record().length();
    }
  }

  private static double fromHmac(Mac mac, int id) {
    var digest = mac.doFinal(("request-" + id).getBytes(StandardCharsets.UTF_8));
    var random = new SplittableRandom(ByteBuffer.wrap(digest).getLong());
    double sum = 0;
    for (int i = 0; i < 2; i++) {
      sum += random.nextInt(1, 7) + random.nextDouble() + (random.nextDouble() < 0.25 ? 1 : 0);
      sum += random.nextInt(1000) + random.nextGaussian(100, 15);
    }
    return sum;
  }

  private static double callTen(Client client, Session session, int id) {
    double sum = 0;
    for (int draw = 0; draw < 10; draw++) {
      var request = GetNumbersRequest.newBuilder().setCount(1);
      request.setSession(session.toBuilder().addPath("request-" + id).setDraw(draw));
      switch (draw % 5) {
        case 0 -> request.getIntegerBuilder().setMin(1).setMax(6);
        case 1 -> request.getUniformBuilder().setMax(1);
        case 2 -> request.getBernoulliBuilder().setP(0.25);
        case 3 -> request.getIntegerBuilder().setMax(999);
        default -> request.getNormalBuilder().setMean(100).setStddev(15);
      }
      sum += client.call(stub -> stub.getNumbers(request.build())).getModeValue();
    }
    return sum;
  }
}
