package dev.randen;

import dev.randen.v1.BatchRequest;
import dev.randen.v1.GetBytesRequest;
import dev.randen.v1.GetBytesResponse;
import dev.randen.v1.Mode;
import dev.randen.v1.OpenSessionRequest;
import dev.randen.v1.RandomServiceGrpc.RandomServiceBlockingStub;
import dev.randen.v1.Session;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The seed and key of one Rng to come, with the time at which it was asked for, by two clocks. */
record Key(String seed, String keyId, byte[] bytes, long steadyNanos, long wallMillis) {
  private static final int BYTES = 32;
  private static final int SEED_LETTERS = 32;

  /** Each batch opens a session, and so takes up the daemon's current key. */
  static List<Key> fetch(RandomServiceBlockingStub stub, int count, boolean mustBeKeyed) {
    final long steadyNanos = System.nanoTime();
    final long wallMillis = System.currentTimeMillis();
    var opened = stub.openSession(OpenSessionRequest.getDefaultInstance()).getSession();
    var keyId = opened.getKeyId();
    if (mustBeKeyed && keyId.isEmpty()) {
      var problem = "the daemon had a key and now has none, so records would not be safe to log";
      throw Status.FAILED_PRECONDITION.withDescription(problem).asRuntimeException();
    }
    var seeds = Engine.get().text("randen_rng_seeds", opened.getSeed(), count);
    var batch = BatchRequest.newBuilder();
    var session = Session.newBuilder().setKeyId(keyId).addPath("randen.rng");
    for (int i = 0; i < count; i++) {
      session.setSeed(seeds.substring(i * SEED_LETTERS, (i + 1) * SEED_LETTERS));
      batch.addDraws(BatchRequest.Draw.newBuilder().setGetBytes(request(session.build())));
    }
    var results = stub.batch(batch.build()).getResultsList();
    if (results.size() != count) {
      throw Status.DATA_LOSS.withDescription("the reply has the wrong size").asRuntimeException();
    }
    var keys = new ArrayList<Key>(count);
    for (var result : results) {
      if (result.hasError()) {
        var status = Status.fromCodeValue(result.getError().getCode());
        throw status.withDescription(result.getError().getMessage()).asRuntimeException();
      }
      var seed = batch.getDraws(keys.size()).getGetBytes().getSession().getSeed();
      var bytes = check(result.getGetBytes(), !keyId.isEmpty());
      keys.add(new Key(seed, keyId, bytes, steadyNanos, wallMillis));
    }
    return keys;
  }

  static GetBytesRequest request(Session session) {
    return GetBytesRequest.newBuilder().setSession(session).setSize(BYTES).build();
  }

  /** A request whose session was lost on the way still succeeds, in another mode. */
  static byte[] check(GetBytesResponse reply, boolean keyed) {
    var mode = keyed ? Mode.MODE_KEYED : Mode.MODE_SEEDED;
    if (reply.getMode() != mode || reply.getData().size() != BYTES) {
      var problem = "the reply is not " + BYTES + " bytes in " + mode;
      throw Status.DATA_LOSS.withDescription(problem).asRuntimeException();
    }
    return reply.getData().toByteArray();
  }

  /** The steady clock stops while a machine sleeps, and the other can be set back. */
  long ageMillis() {
    long steady = (System.nanoTime() - steadyNanos) / 1_000_000;
    return Math.max(steady, System.currentTimeMillis() - wallMillis);
  }

  void wipe() {
    Arrays.fill(bytes, (byte) 0);
  }
}
