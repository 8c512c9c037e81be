import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.randen.Client;
import dev.randen.Rng;
import dev.randen.Session;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;

/** Prices an order. Usage: {@code Pricing serve DAEMON}, or {@code Pricing replay < EXPORTED}. */
final class Pricing {
  private static final int LIST_CENTS = 4000;

  private record LogLine(String service, String order, String record) {}

  /** The shop's bug is here: nothing keeps the discounts from adding up to more than 100%. */
  static int price(Rng rng) {
    int percentOff = rng.child("sale").choice(List.of(0, 10, 25, 50));
    var wheel = rng.child("wheel of fortune");
    if (wheel.bernoulli(0.1)) {
      percentOff += wheel.integer(5, 60);
    }
    return LIST_CENTS * (100 - percentOff) / 100;
  }

  public static void main(String[] args) throws IOException {
    if (args.length == 1 && args[0].equals("replay")) {
      try (var rng = Rng.replay(new String(System.in.readAllBytes(), UTF_8))) {
        System.out.println(price(rng) + " cents");
      }
    } else if (args.length == 2 && args[0].equals("serve")) {
      serve(Client.connect(args[1]));
    } else {
      System.err.println("usage: Pricing serve DAEMON, or Pricing replay < EXPORTED");
      System.exit(1);
    }
  }

  private static void serve(Client client) throws IOException {
    // Without this, each small reply waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> handle(client, exchange));
    server.start();
    System.out.println(server.getAddress().getPort());
  }

  private static void handle(Client client, HttpExchange exchange) throws IOException {
    var headers = exchange.getRequestHeaders();
    var token = Objects.requireNonNullElse(headers.getFirst("Randen-Token"), "");
    try (var rng = client.rng(Session.fromToken(token))) {
      int cents = price(rng);
      var line = new LogLine("pricing", headers.getFirst("Order-Id"), rng.record());
      System.out.println(new Gson().toJson(line));
      reply(exchange, 200, String.valueOf(cents));
    } catch (IllegalArgumentException e) {
      reply(exchange, 400, e.getMessage());
    } catch (RuntimeException e) {
      reply(exchange, 500, e.toString());
    }
  }

  private static void reply(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(text.getBytes(UTF_8));
    }
  }
}
