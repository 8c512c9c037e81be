package dev.randen;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dylibso.chicory.runtime.ByteArrayMemory;
import com.dylibso.chicory.runtime.ExportFunction;
import com.dylibso.chicory.runtime.Instance;
import com.dylibso.chicory.runtime.Memory;
import dev.randen.internal.Compiled;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** One instance of the module, whose interface is core/rng/c_api.h. Its calls take its lock. */
final class Engine {
  private static final int INVALID = 3;
  private static final int DIVERGED = 10;
  private static final int INTEGER = 1;
  private static final int REAL = 2;
  private static final int INTEGERS = 3;
  private static final int REALS = 4;
  private static final int TEXT = 5;
  private static final int RESULT_BYTES = 16;
  private static final int ARGUMENT_BYTES = 16;
  private static final int SCRATCH_BYTES = 8192;
  private static final int MOST_INPUT_BYTES = 256 << 20;
  // An instance can't shrink. So one past 64 MiB gets no more Rngs, and goes with its last.
  private static final int RETIRING_PAGES = 1024;

  // Each thread takes the next of these slots, so few threads share a lock.
  private static final AtomicReferenceArray<Engine> POOL =
      new AtomicReferenceArray<>(4 * Runtime.getRuntime().availableProcessors());
  private static final AtomicInteger THREADS = new AtomicInteger();
  private static final ThreadLocal<Integer> SLOT =
      ThreadLocal.withInitial(() -> Math.floorMod(THREADS.getAndIncrement(), POOL.length()));

  private Instance instance =
      Instance.builder(Compiled.load())
          .withMachineFactory(Compiled::create)
          .withMemoryFactory(ByteArrayMemory::new)
          .build();
  private Memory memory = instance.memory();
  private final Map<String, ExportFunction> exports = new HashMap<>();
  private final List<long[]> largeInputs = new ArrayList<>();
  private final int result;
  private final int scratch;
  private int scratchUsed;
  private Throwable failure;
  private volatile boolean retired;

  private Engine() {
    invoke("_initialize");
    result = invoke("randen_alloc", RESULT_BYTES + SCRATCH_BYTES);
    scratch = result + RESULT_BYTES;
  }

  static Engine get() {
    int slot = SLOT.get();
    var engine = POOL.get(slot);
    if (engine == null || engine.retired) {
      engine = new Engine();
      POOL.set(slot, engine);
    }
    return engine;
  }

  /**
   * Calls an export that takes a result last, and throws the result's error. A string goes as its
   * address and size, a key as its address, and null as 0.
   */
  synchronized int call(String export, Object... inputs) {
    checkWhole();
    var values = new long[2 * inputs.length + 1];
    int size = 0;
    int returned;
    try {
      for (var input : inputs) {
        if (input instanceof String text) {
          var bytes = encode(text);
          values[size++] = put(bytes);
          values[size++] = bytes.length;
        } else if (input instanceof byte[] key) {
          values[size++] = put(key);
        } else {
          values[size++] = input == null ? 0 : ((Number) input).longValue();
        }
      }
      values[size++] = result;
      returned = invoke(export, Arrays.copyOf(values, size));
    } finally {
      wipeInputs();
    }
    throwError();
    return returned;
  }

  synchronized String text(String export, Object... inputs) {
    call(export, inputs);
    return new String(takeResult(), UTF_8);
  }

  /** Each value is null, a Long, a Double, a long[], a double[] or the bytes of a text. */
  synchronized ByteBuffer draw(int rng, int name, int kind, int count, Object... values) {
    checkWhole();
    if (count < 0) {
      throw new IllegalArgumentException("the count must not be negative, but is " + count);
    }
    try {
      // The table of arguments comes first in the scratch, and their arrays after it.
      scratchUsed = values.length * ARGUMENT_BYTES;
      for (int i = 0; i < values.length; i++) {
        putArgument(scratch + i * ARGUMENT_BYTES, values[i]);
      }
      invoke("randen_rng_draw", rng, name, kind, count, scratch, values.length, result);
    } finally {
      wipeInputs();
    }
    throwError();
    return ByteBuffer.wrap(takeResult()).order(ByteOrder.LITTLE_ENDIAN);
  }

  synchronized void free(int rng) {
    if (failure == null) {
      invoke("randen_rng_free", rng, result);
    }
  }

  /** The usual encoding would turn each lone surrogate into "?", and so two names into one. */
  static byte[] encode(String text) {
    var bytes = text.getBytes(UTF_8);
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException("a text has half of a surrogate pair");
    }
    return bytes;
  }

  private void checkWhole() {
    if (failure != null) {
      throw new IllegalStateException("this Rng was lost when an earlier call failed", failure);
    }
  }

  private int invoke(String export, long... values) {
    try {
      var returned = exports.computeIfAbsent(export, instance::export).apply(values);
      return returned == null || returned.length == 0 ? 0 : (int) returned[0];
    } catch (RuntimeException | Error e) {
      // The heap or the stack ran out in mid-call, so no state here can be trusted.
      failure = e;
      retired = true;
      memory.zero();
      memory = null;
      instance = null;
      exports.clear();
      throw e;
    }
  }

  /** Null leaves the scratch's zeros, which ask for the default. */
  private void putArgument(int address, Object value) {
    if (value instanceof Long integer) {
      putArgument(address, INTEGER, 0, integer);
    } else if (value instanceof Double real) {
      putArgument(address, REAL, 0, Double.doubleToRawLongBits(real));
    } else if (value instanceof long[] integers) {
      var bytes = bufferOf(8L * integers.length);
      bytes.asLongBuffer().put(integers);
      putArgument(address, INTEGERS, integers.length, put(bytes.array()));
    } else if (value instanceof double[] reals) {
      var bytes = bufferOf(8L * reals.length);
      bytes.asDoubleBuffer().put(reals);
      putArgument(address, REALS, reals.length, put(bytes.array()));
    } else if (value instanceof byte[] text) {
      putArgument(address, TEXT, text.length, put(text));
    }
  }

  private void putArgument(int address, int type, int size, long value) {
    memory.writeLong(address, (long) size << 32 | type);
    memory.writeLong(address + 8, value);
  }

  private static ByteBuffer bufferOf(long size) {
    return ByteBuffer.allocate(checkSize(size)).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int checkSize(long size) {
    if (size > MOST_INPUT_BYTES) {
      throw new IllegalArgumentException("an argument has " + size + " bytes, beyond 256 MiB");
    }
    return (int) size;
  }

  private int put(byte[] bytes) {
    int address = scratch + scratchUsed;
    if (scratchUsed + checkSize(bytes.length) <= SCRATCH_BYTES) {
      scratchUsed += (bytes.length + 7) & ~7;
    } else {
      address = invoke("randen_alloc", bytes.length);
      largeInputs.add(new long[] {address, bytes.length});
    }
    memory.write(address, bytes);
    return address;
  }

  private void wipeInputs() {
    if (failure != null) {
      return;
    }
    memory.fill((byte) 0, scratch, scratch + scratchUsed);
    scratchUsed = 0;
    while (!largeInputs.isEmpty()) {
      invoke("randen_free", largeInputs.remove(0));
    }
    if (memory.pages() > RETIRING_PAGES) {
      retired = true;
    }
  }

  private byte[] takeResult() {
    int address = memory.readInt(result + 8);
    var bytes = memory.readBytes(address, memory.readInt(result + 4));
    memory.fill((byte) 0, address, address + bytes.length);
    return bytes;
  }

  private void throwError() {
    int code = memory.readInt(result);
    if (code != 0) {
      var message = new String(takeResult(), UTF_8);
      throw switch (code) {
        case INVALID -> new IllegalArgumentException(message);
        case DIVERGED -> new DivergedException(message);
        default -> new IllegalStateException(message);
      };
    }
  }
}
