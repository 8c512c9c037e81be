import dev.randen.Distributions;
import dev.randen.Rng;
import java.util.List;

/** The request of tests/long/conformance/test_records.py. */
public class Request {
  /** Takes "seed" or "replay", and then a seed or a record. */
  public static void main(String[] args) {
    var rng = args[0].equals("seed") ? Rng.fromSeed(args[1]) : Rng.replay(args[1]);
    var cards = rng.child("stół").child("deck").shuffled(List.of("A", "K", "Q", "J"));
    System.out.println(String.join("", cards));
    System.out.println(rng.choice(cards));
    System.out.println(rng.choice(cards, new double[] {1, 2, 3, 0.5}));
    System.out.println(String.join("", rng.sample(cards, 2)));
    System.out.println(rng.integer(-5, 1_000_000_000_000L));
    System.out.println((long) (rng.normal(100, 15) * 1e12));
    System.out.println(rng.bernoulli(0.5));
    System.out.println(rng.number(Distributions.poisson(40)));
    System.out.println(rng.uuid());
    System.out.println(rng.texts(1, 8, "abc").get(0));
    rng.finish();
    System.out.println(rng.exportRecord());
  }
}
