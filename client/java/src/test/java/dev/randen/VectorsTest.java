package dev.randen;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Takes the Rng's vectors through the public methods. */
class VectorsTest {
  record Step(
      List<String> name,
      String kind,
      int id,
      int count,
      List<Object> arguments,
      int repeat,
      List<Object> values) {}

  record Case(
      String seed,
      String name,
      String token,
      String rngKey,
      String commitment,
      String record,
      String exported,
      List<Step> steps) {}

  record Divergence(
      @com.google.gson.annotations.SerializedName("case") String base,
      int at,
      int remove,
      List<Step> insert,
      String failsAt,
      List<String> mentions) {}

  record BadRecord(String record, String mentions) {}

  record Vectors(
      List<Case> cases,
      List<Divergence> divergences,
      List<BadRecord> badRecords,
      List<String> sameRecords) {}

  static Vectors vectors;

  @BeforeAll
  static void read() throws IOException {
    var json = Files.readString(Daemon.CHECKOUT.resolve("tests/vectors/rng_v1.json"));
    var gson =
        new GsonBuilder().setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES);
    vectors = gson.create().fromJson(json, Vectors.class);
  }

  @Test
  void everyCaseGivesItsValuesAndItsRecord() throws Exception {
    assertTrue(vectors.cases.size() >= 12);
    for (var each : vectors.cases) {
      var key = HexFormat.of().parseHex(each.rngKey);
      check(new Rng(false, "randen_rng_open", each.token, key), each);
      check(Rng.replay(each.exported), each);
      if (each.seed != null) {
        check(Rng.fromSeed(each.seed), each);
      }
    }
  }

  @Test
  void theDaemonGivesTheKeysOfTheVectors() throws Exception {
    var first = vectors.cases.get(0);
    try (var daemon = new Daemon();
        var client = Client.connect(daemon.address)) {
      check(client.rng(Session.fromToken(first.token)), first);
      for (var each : vectors.cases) {
        assertEquals(each.exported, client.exportRecord(each.record));
      }
    }
  }

  @Test
  void divergencesAreReportedWhereTheyHappen() throws Exception {
    for (var each : vectors.divergences) {
      var base = vectors.cases.stream().filter(c -> c.name.equals(each.base)).findAny().get();
      var steps = new ArrayList<>(base.steps);
      steps.subList(each.at, each.at + each.remove).clear();
      steps.addAll(each.at, each.insert);
      int failsAt = each.failsAt.equals("finish") ? steps.size() : Integer.parseInt(each.failsAt);
      var strict = Rng.replay(base.exported);
      var goingOn = Rng.replayGoingOn(base.exported);
      for (int i = 0; i < steps.size(); i++) {
        run(goingOn, steps.get(i));
        if (i < failsAt) {
          run(strict, steps.get(i));
        }
      }
      var atEnd = assertThrows(DivergedException.class, goingOn::finish);
      var first =
          assertThrows(
              DivergedException.class,
              failsAt == steps.size() ? strict::close : () -> run(strict, steps.get(failsAt)));
      for (var text : each.mentions) {
        assertTrue(first.getMessage().contains(text), first.getMessage());
        assertTrue(atEnd.getMessage().contains(text), atEnd.getMessage());
      }
    }
  }

  @Test
  void savedRecordsReplayAndBadOnesAreRefused() throws Exception {
    for (var saved : vectors.sameRecords) {
      check(Rng.replay(saved), vectors.cases.get(0));
    }
    for (var bad : vectors.badRecords) {
      var message = assertThrows(RuntimeException.class, () -> Rng.replay(bad.record)).getMessage();
      assertTrue(message.contains(bad.mentions), message);
    }
  }

  static void check(Rng rng, Case each) throws Exception {
    try (rng) {
      for (var step : each.steps) {
        var got = run(rng, step);
        assertEquals(step.values.size(), Array.getLength(got), step::toString);
        for (int i = 0; i < step.values.size(); i++) {
          var value = Array.get(got, i);
          boolean real = value instanceof Double || value instanceof Float;
          Object comparable = real ? ((Number) value).doubleValue() : value.toString();
          assertEquals(step.values.get(i), comparable, step::toString);
        }
      }
      assertEquals(each.token, rng.token());
      assertEquals(each.commitment, rng.commitment());
      assertEquals(each.record, rng.record());
      assertEquals(each.exported, rng.exportRecord());
    }
  }

  static Object run(Rng root, Step step) throws Exception {
    var rng = root;
    for (var name : step.name) {
      rng = rng.child(name);
    }
    for (int left = step.repeat; left > 1; left--) {
      draw(rng, step);
    }
    return draw(rng, step);
  }

  static Object draw(Rng rng, Step step) throws Exception {
    var given = step.arguments;
    boolean replace = step.kind.endsWith("choice");
    return switch (step.kind) {
      case "bytes" -> new String[] {HexFormat.of().formatHex(rng.bytes(step.count))};
      case "uuid" -> rng.uuids(step.count).toArray();
      case "text", "symbols" -> texts(rng, step).toArray();
      case "shuffle" -> rng.shuffleIndices(integer(given.get(0)), step.count);
      case "sample", "choice" -> {
        long size = integer(given.get(0));
        yield replace && step.count == 1
            ? new Object[] {rng.choice(IntStream.range(0, (int) size).boxed().toList())}
            : rng.sampleIndices(size, step.count, replace);
      }
      case "weighted_sample", "weighted_choice" ->
          rng.sampleIndices(reals(given.get(0)), step.count, replace);
      default -> numbers(rng, step);
    };
  }

  static List<String> texts(Rng rng, Step step) {
    int length = step.arguments.get(0) == null ? 32 : (int) integer(step.arguments.get(0));
    var letters = step.arguments.get(1);
    if (letters instanceof List<?> symbols) {
      return rng.texts(step.count, length, symbols.stream().map(String.class::cast).toList());
    }
    return letters == null
        ? rng.texts(step.count, length)
        : rng.texts(step.count, length, (String) letters);
  }

  static Object numbers(Rng rng, Step step) throws Exception {
    var given = step.arguments;
    if (step.count == 1 && step.id <= 20 && !given.contains(null)) {
      var a = given.get(0);
      var b = given.get(given.size() - 1);
      return switch (step.kind) {
        case "integer" -> new long[] {rng.integer(integer(a), integer(b))};
        case "uniform" -> new double[] {rng.uniform((Double) a, (Double) b)};
        case "normal" -> new double[] {rng.normal((Double) a, (Double) b)};
        case "exponential" -> new double[] {rng.exponential((Double) a)};
        default -> new long[] {rng.bernoulli((Double) a) ? 1 : 0};
      };
    }
    var distribution = distribution(step);
    if (distribution instanceof Distribution.Reals reals) {
      return step.id >= 64 ? rng.singles(reals, step.count) : rng.numbers(reals, step.count);
    }
    return rng.numbers((Distribution.Integers) distribution, step.count);
  }

  static Distribution distribution(Step step) throws Exception {
    var factory =
        Arrays.stream(Distributions.class.getMethods())
            .filter(method -> method.getName().equalsIgnoreCase(step.kind.replace("_", "")))
            .max(Comparator.comparing(Method::getParameterCount))
            .get();
    var types = factory.getParameterTypes();
    var values = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      var value = step.arguments.get(i);
      if (types[i].isArray()) {
        values[i] = reals(value);
      } else if (value == null || value instanceof List) {
        values[i] = 0L;
      } else {
        values[i] = value instanceof String ? (Object) integer(value) : value;
      }
    }
    var made = (Distribution) factory.invoke(null, values);
    for (int i = 0; i < types.length; i++) {
      var value = step.arguments.get(i);
      var name = made.names.get(i);
      if (value == null) {
        // The factories have no way to leave out only some of the defaults.
        made.arguments[i] = null;
      } else if (value instanceof List<?> column && !types[i].isArray()) {
        if (made instanceof Distribution.Reals reals) {
          made = reals.each(name, reals(column));
        } else if (types[i] == long.class) {
          var integers = column.stream().mapToLong(VectorsTest::integer).toArray();
          made = ((Distribution.Integers) made).each(name, integers);
        } else {
          made = ((Distribution.Integers) made).each(name, reals(column));
        }
      }
    }
    return made;
  }

  static long integer(Object text) {
    return Long.parseLong((String) text);
  }

  static double[] reals(Object list) {
    return ((List<?>) list).stream().mapToDouble(Double.class::cast).toArray();
  }
}
