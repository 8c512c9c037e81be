package dev.randen;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Status;
import io.grpc.Status.Code;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** An endless, thread-safe source with a new Rng for each request. It fetches their keys ahead. */
public final class Rngs implements AutoCloseable {
  // The stock lasts this long at the recent rate of requests, within these bounds.
  private static final int SECONDS_IN_STOCK = 10;
  private static final int LEAST_IN_STOCK = 256;
  private static final int MOST_IN_STOCK = 65_536;
  private static final int MOST_IN_BATCH = 1024;
  // Waiting would not help with these.
  private static final Set<Code> REFUSALS =
      Set.of(
          Code.PERMISSION_DENIED,
          Code.UNAUTHENTICATED,
          Code.FAILED_PRECONDITION,
          Code.INVALID_ARGUMENT,
          Code.UNIMPLEMENTED,
          Code.DATA_LOSS);
  private static final Status SLOW = Status.DEADLINE_EXCEEDED.withDescription("no reply has come");

  private final Client client;
  private final long maxAgeMillis;
  private final long waitNanos;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition fetched = lock.newCondition();
  private final Condition wanted = lock.newCondition();
  // Keys past half of their life are not counted, so that the stock doesn't expire in an outage.
  private final ArrayDeque<Key> young = new ArrayDeque<>();
  private final ArrayDeque<Key> old = new ArrayDeque<>();
  private int takenThisSecond;
  private int takenLastSecond;
  private long secondStart = System.nanoTime();
  private Status problem = SLOW;
  private volatile boolean closed;

  Rngs(Client client, Duration maxAge, Duration wait) {
    this.client = client;
    maxAgeMillis = MILLISECONDS.convert(maxAge);
    waitNanos = NANOSECONDS.convert(wait);
    if (maxAgeMillis < 1000 || waitNanos < 0) {
      throw new IllegalArgumentException("maxAge must be a second or more, and wait not negative");
    }
    var fetcher = new Thread(this::keepFull, "randen-keys");
    fetcher.setDaemon(true);
    fetcher.start();
  }

  /** Waits only if no key is in hand, and then fails with the cause if none arrives in time. */
  public Rng next() {
    var key = take();
    try {
      return new Rng(false, "randen_rng_open_seed", key.seed(), key.keyId(), key.bytes());
    } finally {
      key.wipe();
    }
  }

  /** Stops fetching, and wipes the keys in hand. The Rngs that it gave go on working. */
  @Override
  public void close() {
    closed = true;
    stock(List.of(), SLOW);
  }

  boolean isClosed() {
    return closed;
  }

  private Key take() {
    lock.lock();
    try {
      for (long left = waitNanos; !dropExpired(); left = fetched.awaitNanos(left)) {
        if (closed) {
          throw new IllegalStateException("this source of Rngs is closed");
        }
        if (left <= 0 || REFUSALS.contains(problem.getCode())) {
          var text = "no key for an Rng is in hand, and none could be fetched: ";
          throw problem.withDescription(text + problem.getDescription()).asRuntimeException();
        }
        wanted.signal();
      }
      // The fetcher also looks now and then, which is enough at a low rate.
      if (++takenThisSecond % (LEAST_IN_STOCK / 4) == 0) {
        wanted.signal();
      }
      return (old.isEmpty() ? young : old).remove();
    } catch (InterruptedException e) {
      throw Client.cancelled(e);
    } finally {
      lock.unlock();
    }
  }

  /** Wipes the keys that have expired, or all once closed. Returns whether a key is left. */
  private boolean dropExpired() {
    while (!young.isEmpty() && (closed || young.peek().ageMillis() >= maxAgeMillis / 2)) {
      old.add(young.remove());
    }
    while (!old.isEmpty() && (closed || old.peek().ageMillis() >= maxAgeMillis)) {
      old.remove().wipe();
    }
    return !young.isEmpty() || !old.isEmpty();
  }

  /** Ends a fetch, and wakes whoever waits. A request that times out reports the outcome. */
  private void stock(List<Key> keys, Status outcome) {
    lock.lock();
    try {
      young.addAll(keys);
      problem = outcome;
      dropExpired();
      fetched.signalAll();
      wanted.signal();
    } finally {
      lock.unlock();
    }
  }

  /** Waits until keys are missing and the pause is over. Returns how many, or 0 once closed. */
  private int awaitShortfall(long pauseMillis) throws InterruptedException {
    long pauseEnd = System.nanoTime() + MILLISECONDS.toNanos(pauseMillis);
    long tick = MILLISECONDS.toNanos(Math.min(maxAgeMillis / 8, 1000));
    lock.lock();
    try {
      while (!closed) {
        dropExpired();
        long now = System.nanoTime();
        if (now - secondStart >= SECONDS.toNanos(1)) {
          secondStart = now;
          takenLastSecond = takenThisSecond;
          takenThisSecond = 0;
        }
        int needed = SECONDS_IN_STOCK * Math.max(takenLastSecond, takenThisSecond);
        int target = Math.max(LEAST_IN_STOCK, Math.min(needed, MOST_IN_STOCK));
        long left = pauseEnd - now;
        if (left <= 0 && target - young.size() >= Math.min(target / 4, MOST_IN_BATCH)) {
          return Math.min(target - young.size(), MOST_IN_BATCH);
        }
        wanted.awaitNanos(left > 0 ? Math.min(left, tick) : tick);
      }
      return 0;
    } finally {
      lock.unlock();
    }
  }

  private void keepFull() {
    boolean keyed = false;
    int failures = 0;
    long pause = 0;
    try {
      for (int count; (count = awaitShortfall(pause)) > 0; ) {
        try {
          var keys = Key.fetch(client.stub().withDeadlineAfter(5, SECONDS), count, keyed);
          keyed = !keys.get(0).keyId().isEmpty();
          pause = failures = 0;
          stock(keys, SLOW);
        } catch (RuntimeException | OutOfMemoryError e) {
          stock(List.of(), Status.fromThrowable(e));
          pause = client.prepareRetry(e, ++failures);
        }
      }
    } catch (InterruptedException stopped) {
      close();
    }
  }
}
