import static java.util.stream.Collectors.joining;

import dev.randen.v1.GetBytesRequest;
import dev.randen.v1.Mode;
import dev.randen.v1.RandomServiceGrpc;
import dev.randen.v1.SampleRequest;
import dev.randen.v1.Session;
import dev.randen.v1.StreamBytesRequest;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import java.time.Duration;
import java.util.HexFormat;

/** Run it with {@code mvn -q compile exec:java [-Dexec.args=ADDRESS]}. */
public final class Example {
  private Example() {}

  public static void main(String[] args) {
    var address = args.length > 0 ? args[0] : "127.0.0.1:7310";
    var channel = Grpc.newChannelBuilder(address, InsecureChannelCredentials.create()).build();
    try {
      draw(RandomServiceGrpc.newBlockingStub(channel).withDeadlineAfter(Duration.ofSeconds(30)));
    } finally {
      channel.shutdownNow();
    }
  }

  private static void draw(RandomServiceGrpc.RandomServiceBlockingStub client) {
    // No session: the result is unpredictable.
    var fresh = client.getBytes(GetBytesRequest.newBuilder().setSize(16).build());
    System.out.println("fresh: " + HexFormat.of().formatHex(fresh.getData().toByteArray()));

    // A session: the same result in every language. A uint64 is a long that is read unsigned.
    var session = Session.newBuilder().setSeed("demo").addPath("table-1").setDraw((1L << 53) + 1);
    var request = SampleRequest.newBuilder().setSession(session).setPopulation(52).setCount(5);
    var hand = client.sample(request.build());
    if (hand.getMode() != Mode.MODE_SEEDED) {
      throw new IllegalStateException("the session was lost on the way");
    }
    var cards = hand.getIndicesList().stream().map(Long::toUnsignedString);
    System.out.println("hand: " + cards.collect(joining(" ")));

    // More than one reply holds.
    var chunks = client.streamBytes(StreamBytesRequest.newBuilder().setSize(10_000_000).build());
    long streamed = 0;
    while (chunks.hasNext()) {
      streamed += chunks.next().getData().size();
    }
    System.out.println("streamed: " + streamed);
  }
}
