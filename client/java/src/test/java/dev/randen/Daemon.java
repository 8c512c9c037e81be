package dev.randen;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;

/** A daemon for one test, on a Unix socket. It starts with the key of the vectors. */
final class Daemon implements AutoCloseable {
  static final Path CHECKOUT = Path.of(System.getProperty("checkout"));
  static final String KEY = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";

  final Path folder = Files.createTempDirectory("randend-");
  final String address = "unix:" + folder.resolve("socket");
  private Process process;

  Daemon() throws Exception {
    start(KEY);
  }

  static void eventually(Callable<Boolean> condition) throws Exception {
    for (long start = System.nanoTime(); !condition.call(); Thread.sleep(10)) {
      assertTrue(System.nanoTime() - start < 60e9, "it never happened");
    }
  }

  /** Replaces the process. The key may be null, and the flags override ours. */
  void start(String key, String... flags) throws Exception {
    kill();
    var program = CHECKOUT.resolve("bazel-bin/server/randend").toString();
    var command = new ArrayList<>(List.of(program, "--listen=" + address, "--metrics="));
    if (key != null) {
      var keys = Files.createDirectories(folder.resolve("keys"));
      Files.writeString(keys.resolve("current"), key + "\n");
      command.add("--keys=" + keys);
    }
    command.addAll(List.of(flags));
    process = new ProcessBuilder(command).redirectError(folder.resolve("log").toFile()).start();
    eventually(this::listens);
  }

  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  private boolean listens() throws IOException {
    assertTrue(process.isAlive(), Files.readString(folder.resolve("log")));
    try (var socket = SocketChannel.open(UnixDomainSocketAddress.of(folder.resolve("socket")))) {
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  @Override
  public void close() throws IOException {
    kill();
    try (var files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
    }
  }
}
