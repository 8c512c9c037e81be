package dev.randen;

import static dev.randen.Daemon.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.randen.v1.BatchRequest;
import dev.randen.v1.GetBytesRequest;
import dev.randen.v1.GetInfoRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class ClientTest {
  static final Duration MINUTE = Duration.ofMinutes(1);

  final Daemon daemon = new Daemon();
  final Client client = Client.connect(daemon.address);

  ClientTest() throws Exception {}

  @AfterEach
  void stop() throws Exception {
    client.close();
    daemon.close();
  }

  static void fails(Code code, String mentions, Executable call) {
    var error = assertThrows(StatusRuntimeException.class, call);
    assertEquals(code, error.getStatus().getCode(), error::toString);
    assertTrue(error.getMessage().contains(mentions), error::toString);
  }

  static Code outcome(Rngs rngs) {
    try (var rng = rngs.next()) {
      return Code.OK;
    } catch (StatusRuntimeException e) {
      return e.getStatus().getCode();
    }
  }

  static StatusRuntimeException busyFor(int millis) {
    var trailers = new Metadata();
    trailers.put(
        Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER), "" + millis);
    return Status.RESOURCE_EXHAUSTED.asRuntimeException(trailers);
  }

  static String freeAddress() throws Exception {
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + free.getLocalPort();
    }
  }

  static void checkRequest(Client client) {
    var rng = client.rngs(MINUTE, MINUTE).next();
    var id = rng.child("id").uuid();
    assertThrows(IllegalStateException.class, () -> Rng.replay(rng.record()));
    try (var replay = Rng.replay(client.exportRecord(rng.record()))) {
      assertEquals(id, replay.child("id").uuid());
    }
  }

  @Test
  void theLoggedRecordReplaysOnceExported() {
    checkRequest(client);
  }

  @Test
  void threadsNeverGetTheSameRng() throws Exception {
    var rngs = client.rngs(MINUTE, MINUTE);
    Set<Long> seen = ConcurrentHashMap.newKeySet();
    RngTest.inThreads(
        8,
        thread -> {
          for (int i = 0; i < 400; i++) {
            seen.add(rngs.next().nextLong());
          }
        });
    assertEquals(3200, seen.size());
  }

  @Test
  void requestsOutliveTheDaemonUntilTheKeysRunOut() throws Exception {
    var rngs = client.rngs(MINUTE, Duration.ofMillis(50));
    eventually(() -> outcome(rngs) == Code.OK);
    daemon.kill();
    for (int i = 0; i < 250; i++) {
      rngs.next();
    }
    eventually(() -> outcome(rngs) == Code.UNAVAILABLE);
    fails(Code.UNAVAILABLE, "no key for an Rng is in hand", rngs::next);
    daemon.start(Daemon.KEY);
    eventually(() -> outcome(rngs) == Code.OK);
  }

  @Test
  void keysFollowRotationAndNeverTurnWeak() throws Exception {
    var rngs = client.rngs(Duration.ofSeconds(1), MINUTE);
    var first = Session.fromToken(rngs.next().token()).keyId();
    daemon.start(Daemon.KEY.replace("1f", "ff"));
    Thread.sleep(1000);
    assertNotEquals(first, Session.fromToken(rngs.next().token()).keyId());
    daemon.start(null);
    Thread.sleep(1000);
    fails(Code.FAILED_PRECONDITION, "now has none", rngs::next);
    assertTrue(client.rngs(MINUTE, MINUTE).next().token().startsWith("randen1.seed."));
  }

  @Test
  void refusalsComeAtOnce() throws Exception {
    daemon.start(Daemon.KEY, "--sessions=off");
    fails(Code.PERMISSION_DENIED, "session", client.rngs(MINUTE, Duration.ofDays(1))::next);
    fails(Code.PERMISSION_DENIED, "session", client::openSession);
  }

  @Test
  void keysThatLostTheirSessionAreRefused() {
    var keyed = client.openSession();
    UnaryOperator<Object> fault =
        request -> {
          if (request instanceof BatchRequest batch) {
            var changed = batch.toBuilder();
            changed.getDrawsBuilder(7).getGetBytesBuilder().getSessionBuilder().clearKeyId();
            return changed.build();
          }
          return request instanceof GetBytesRequest one
              ? one.toBuilder().clearSession().build()
              : request;
        };
    try (var faulty = clientWith(fault)) {
      fails(Code.DATA_LOSS, "MODE_KEYED", faulty.rngs(MINUTE, MINUTE)::next);
      fails(Code.DATA_LOSS, "MODE_KEYED", () -> faulty.rng(keyed));
    }
  }

  @Test
  void callsWaitOutRestartsAndPushback() throws Exception {
    var session = Session.fromSeed("demo").child("a").at(-1).message();
    var request = GetBytesRequest.newBuilder().setSession(session).setSize(8).build();
    final var before = client.stub().getBytes(request);
    daemon.kill();
    var after = CompletableFuture.supplyAsync(() -> client.call(stub -> stub.getBytes(request)));
    Thread.sleep(100);
    daemon.start(Daemon.KEY);
    assertEquals(before, after.get());

    var times = new ArrayList<Long>();
    client.call(
        stub -> {
          times.add(System.nanoTime());
          if (times.size() == 1) {
            throw busyFor(300);
          }
          return null;
        });
    assertTrue(times.get(1) - times.get(0) >= 300e6);
  }

  @Test
  void pushbackHoldsUpFetchesButNotTheEndOfTheirThread() throws Exception {
    var fetchers = new LinkedBlockingQueue<Thread>();
    UnaryOperator<Object> busy =
        request -> {
          fetchers.add(Thread.currentThread());
          throw busyFor(3_600_000);
        };
    try (var refused = clientWith(busy)) {
      var rngs = refused.rngs(MINUTE, Duration.ofMillis(300));
      final var fetcher = fetchers.take();
      eventually(() -> outcome(rngs) == Code.RESOURCE_EXHAUSTED);
      rngs.close();
      eventually(() -> !fetcher.isAlive());
      assertTrue(fetchers.isEmpty());
    }
  }

  @Test
  void badAddressesAndTimeoutsAreRefused() {
    for (var address : List.of("", "unix:", "127.0.0.1", "/no/socket", "http://127.0.0.1:1")) {
      RngTest.refuses("unix:PATH or HOST:PORT", () -> Client.connect(address));
    }
    var builder = Client.channelBuilder(daemon.address, InsecureChannelCredentials.create());
    var channel = builder.build();
    RngTest.refuses("timeout", () -> new Client(channel, Duration.ZERO));
    channel.shutdown();
  }

  @Test
  void keysPassThroughNoProxy() throws Exception {
    var address = freeAddress();
    var listen = "--listen=" + address + "," + daemon.address;
    daemon.start(Daemon.KEY, listen, "--allow_unauthenticated");
    var usual = ProxySelector.getDefault();
    try (var proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      ProxySelector.setDefault(ProxySelector.of((InetSocketAddress) proxy.getLocalSocketAddress()));
      for (var target : List.of(address, "dns:///" + address)) {
        try (var direct = Client.connect(target)) {
          checkRequest(direct);
        }
      }
    } finally {
      ProxySelector.setDefault(usual);
    }
  }

  @Test
  void closingEndsTheSourcesButNotTheirRngs() {
    var rngs = client.rngs(MINUTE, MINUTE);
    var rng = rngs.next();
    client.close();
    assertEquals(3, rng.integer(3, 3));
    assertThrows(IllegalStateException.class, rngs::next);
    assertThrows(IllegalStateException.class, client::openSession);
  }

  @Test
  void mutualTlsChecksBothEnds() throws Exception {
    issue("ca");
    issue("stranger");
    var signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE";
    issue("server", signed, "-addext subjectAltName=IP:127.0.0.1");
    issue("caller", signed);
    var address = freeAddress();
    daemon.start(
        Daemon.KEY,
        "--listen=" + address + "," + daemon.address,
        "--tls_cert=" + file("server.pem"),
        "--tls_key=" + file("server.key"),
        "--tls_client_ca=" + file("ca.pem"));
    try (var secure = overTls(address, "ca", "caller")) {
      checkRequest(secure);
    }
    try (var misled = overTls(address, "stranger", "caller");
        var unknown = overTls(address, "ca", "stranger")) {
      for (var wrong : List.of(misled, unknown)) {
        fails(
            Code.UNAVAILABLE, "", () -> wrong.stub().getInfo(GetInfoRequest.getDefaultInstance()));
      }
    }
  }

  File file(String name) {
    return daemon.folder.resolve(name).toFile();
  }

  void issue(String name, String... more) throws Exception {
    var command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc"
            + " -subj /CN=%1$s -out %1$s.pem -keyout %1$s.key %2$s";
    var words = command.formatted(name, String.join(" ", more)).split(" ");
    assertEquals(0, new ProcessBuilder(words).directory(file("")).start().waitFor());
  }

  Client overTls(String address, String authority, String caller) throws Exception {
    var tls = TlsChannelCredentials.newBuilder().trustManager(file(authority + ".pem"));
    tls.keyManager(file(caller + ".pem"), file(caller + ".key"));
    return Client.connect(address, tls.build());
  }

  /** A client whose requests pass through {@code fault}. */
  Client clientWith(UnaryOperator<Object> fault) {
    var interceptor =
        new ClientInterceptor() {
          @Override
          public <Q, R> ClientCall<Q, R> interceptCall(
              MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
            return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
              @Override
              @SuppressWarnings("unchecked")
              public void sendMessage(Q request) {
                super.sendMessage((Q) fault.apply(request));
              }
            };
          }
        };
    var builder = Client.channelBuilder(daemon.address, InsecureChannelCredentials.create());
    return new Client(builder.intercept(interceptor).build(), MINUTE);
  }
}
