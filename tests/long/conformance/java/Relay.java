import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.randen.Client;
import dev.randen.v1.RandomServiceGrpc;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.InsecureChannelCredentials;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.StringJoiner;

/** Makes the calls on standard input through the client's stubs. ../relays.py gives the format. */
public final class Relay {
  private Relay() {}

  public static void main(String[] args) throws IOException {
    var channel = Client.channelBuilder(args[0], InsecureChannelCredentials.create()).build();
    var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var out = new PrintStream(System.out, true, UTF_8);
    for (String line; (line = in.readLine()) != null; ) {
      var call = line.split(" ", 2);
      out.println(replies(channel, method(call[0]), call[1]));
    }
    channel.shutdownNow();
  }

  private static MethodDescriptor<?, ?> method(String rpc) {
    return RandomServiceGrpc.getServiceDescriptor().getMethods().stream()
        .filter(method -> rpc.equals(method.getBareMethodName()))
        .findAny()
        .orElseThrow();
  }

  private static <Q, R> String replies(Channel channel, MethodDescriptor<Q, R> method, String json)
      throws IOException {
    var marshaller = (MethodDescriptor.PrototypeMarshaller<Q>) method.getRequestMarshaller();
    var builder = ((Message) marshaller.getMessagePrototype()).newBuilderForType();
    JsonFormat.parser().merge(json, builder);
    var request = marshaller.getMessageClass().cast(builder.build());

    // On the wire, a unary call is a stream of one reply.
    var replies =
        ClientCalls.blockingServerStreamingCall(channel, method, CallOptions.DEFAULT, request);
    var printer = JsonFormat.printer().omittingInsignificantWhitespace();
    var list = new StringJoiner(",", "[", "]");
    while (replies.hasNext()) {
      list.add(printer.print((Message) replies.next()));
    }
    return list.toString();
  }
}
