package dev.randen;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.randen.v1.OpenSessionRequest;
import dev.randen.v1.RandomServiceGrpc;
import dev.randen.v1.RandomServiceGrpc.RandomServiceBlockingStub;
import io.grpc.ChannelCredentials;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** A connection to a daemon, for threads to share. Its failures are StatusRuntimeExceptions. */
public final class Client implements AutoCloseable {
  // The daemon is away or overloaded, or the connection broke.
  private static final Set<Code> PASSING =
      Set.of(
          Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED, Code.CANCELLED, Code.INTERNAL, Code.UNKNOWN);
  private static final Metadata.Key<String> PUSHBACK =
      Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);
  private static final int LEAST_ATTEMPT_MILLIS = 100;
  // Its one thread starts with the first Unix socket.
  private static final EventLoopGroup UNIX_LOOP =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("randen-unix", true), NioIoHandler.newFactory());

  private final ManagedChannel channel;
  private final Duration timeout;
  private final List<Rngs> sources = new ArrayList<>();

  /** Takes over a channel. The timeout bounds each call with its retries. */
  public Client(ManagedChannel channel, Duration timeout) {
    this.channel = requireNonNull(channel);
    this.timeout = timeout;
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout must be positive, but is " + timeout);
    }
  }

  /** A client for "unix:PATH" or "HOST:PORT" with no TLS. It connects at its first call. */
  public static Client connect(String address) {
    return connect(address, InsecureChannelCredentials.create());
  }

  public static Client connect(String address, ChannelCredentials credentials) {
    return new Client(channelBuilder(address, credentials).build(), Duration.ofSeconds(30));
  }

  /** What {@link #connect} builds, for adding interceptors or naming the daemon's certificate. */
  public static ManagedChannelBuilder<?> channelBuilder(
      String address, ChannelCredentials credentials) {
    // gRPC would guess at port 443, or fail only once the retries have run out.
    if (!address.matches("unix:.+|\\w+:///.+|[^/]+:\\d+")) {
      throw new IllegalArgumentException(
          "the address is \"" + address + "\"; it must be unix:PATH or HOST:PORT");
    }
    NettyChannelBuilder builder;
    if (address.startsWith("unix:")) {
      var path = UnixDomainSocketAddress.of(address.substring("unix:".length()));
      builder = NettyChannelBuilder.forAddress(path, credentials).overrideAuthority("localhost");
      builder.channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class);
      // Netty would log a warning for this option of TCP.
      builder.eventLoopGroup(UNIX_LOOP).withOption(ChannelOption.SO_KEEPALIVE, null);
    } else {
      // Keys must not pass through a proxy that the JVM has for other traffic.
      builder = NettyChannelBuilder.forTarget(address, credentials).proxyDetector(target -> null);
    }
    // The pings find a connection whose other end has vanished.
    return builder.keepAliveTime(20, SECONDS).keepAliveTimeout(5, SECONDS);
  }

  /** Starts a source of Rngs. Make one for the life of the process. */
  public Rngs rngs() {
    return rngs(Duration.ofSeconds(60), Duration.ofSeconds(5));
  }

  /** A key lasts {@code maxAge}, and a request waits up to {@code wait} when none is in hand. */
  public synchronized Rngs rngs(Duration maxAge, Duration wait) {
    checkOpen();
    sources.removeIf(Rngs::isClosed);
    sources.add(new Rngs(this, maxAge, wait));
    return sources.get(sources.size() - 1);
  }

  /** A session with a new seed, and the daemon's current key if it has one. */
  public Session openSession() {
    var reply = call(stub -> stub.openSession(OpenSessionRequest.getDefaultInstance()));
    return Session.fromToken(reply.getToken());
  }

  /** The Rng of a session, which starts from its first value each time. */
  public Rng rng(Session session) {
    return withKey(session, key -> new Rng(false, "randen_rng_open", session.token(), key));
  }

  /** Adds its Rng's key to a logged record. The result is a secret, and replays with no daemon. */
  public String exportRecord(String record) {
    var token = Engine.get().text("randen_record_token", requireNonNull(record));
    return withKey(
        Session.fromToken(token), key -> Engine.get().text("randen_record_export", record, key));
  }

  /** Makes a unary call on the generated stub, and repeats it while the daemon is away or busy. */
  public <T> T call(Function<RandomServiceBlockingStub, T> rpc) {
    var deadline = Deadline.after(NANOSECONDS.convert(timeout), NANOSECONDS);
    for (int failures = 1; ; failures++) {
      checkOpen();
      try {
        return rpc.apply(stub().withDeadline(deadline));
      } catch (StatusRuntimeException e) {
        if (Context.current().isCancelled() || !PASSING.contains(e.getStatus().getCode())) {
          throw e;
        }
        long pause = prepareRetry(e, failures);
        // An attempt that ran out of time would hide this cause.
        if (deadline.timeRemaining(MILLISECONDS) < pause + LEAST_ATTEMPT_MILLIS) {
          throw e;
        }
        try {
          Thread.sleep(pause);
        } catch (InterruptedException interrupted) {
          throw cancelled(interrupted);
        }
      }
    }
  }

  /** The generated stub, with no deadline and no retries: for streams. */
  public RandomServiceBlockingStub stub() {
    return RandomServiceGrpc.newBlockingStub(channel);
  }

  /** Closes the connection and the sources of Rngs. */
  @Override
  public synchronized void close() {
    sources.forEach(Rngs::close);
    channel.shutdownNow();
  }

  /** Connects again if need be, and returns the milliseconds to pause after so many failures. */
  long prepareRetry(Throwable error, int failures) {
    // By itself, gRPC would wait up to two minutes before it connects again.
    channel.resetConnectBackoff();
    var trailers = Status.trailersFromThrowable(error);
    var asked = trailers == null ? null : trailers.get(PUSHBACK);
    long pushback = asked != null && asked.matches("\\d{1,9}") ? Long.parseLong(asked) : 0;
    double backoff = Math.min(Math.scalb(5.0, failures), 1000);
    return pushback + (long) (backoff * (1 - Math.random() / 2));
  }

  static StatusRuntimeException cancelled(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return Status.CANCELLED.withDescription("interrupted").withCause(cause).asRuntimeException();
  }

  private void checkOpen() {
    if (channel.isShutdown()) {
      throw new IllegalStateException("this client is closed");
    }
  }

  /** Lends the key of a session's Rng, or null if the module can work that out by itself. */
  private <T> T withKey(Session session, Function<byte[], T> use) {
    if (session.keyId().isEmpty()) {
      return use.apply(null);
    }
    var source = Session.fromToken(Engine.get().text("randen_token_of_rng_key", session.token()));
    var key = Key.check(call(stub -> stub.getBytes(Key.request(source.message()))), true);
    try {
      return use.apply(key);
    } finally {
      Arrays.fill(key, (byte) 0);
    }
  }
}
