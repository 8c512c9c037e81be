package dev.randen;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.util.List;

/** An immutable name for one draw. Printing it shows neither its seed nor its token. */
public final class Session {
  private final String token;
  private final String keyId;
  private final List<String> path;
  private final long draw;

  private Session(String token) {
    var json = Engine.get().text("randen_token_describe", token);
    var parts = JsonParser.parseString(json).getAsJsonObject();
    this.token = parts.get("token").getAsString();
    keyId = parts.get("key_id").getAsString();
    path = parts.getAsJsonArray("path").asList().stream().map(JsonElement::getAsString).toList();
    draw = Long.parseUnsignedLong(parts.get("draw").getAsString());
  }

  public static Session fromToken(String token) {
    return new Session(requireNonNull(token));
  }

  /** The session of a seed alone: whoever guesses the seed knows the results. */
  public static Session fromSeed(String seed) {
    return fromSeed(seed, "");
  }

  /** The session of a seed and one of the daemon's keys. */
  public static Session fromSeed(String seed, String keyId) {
    var token = Engine.get().text("randen_token_new", requireNonNull(seed), requireNonNull(keyId));
    return new Session(token);
  }

  public Session child(String name) {
    return new Session(Engine.get().text("randen_token_child", token, requireNonNull(name)));
  }

  /** The same session at another draw, whose number is unsigned. */
  public Session at(long number) {
    return new Session(Engine.get().text("randen_token_at", token, number));
  }

  /** Only a keyed session's token is safe to log. */
  public String token() {
    return token;
  }

  /** Empty unless the session is keyed. */
  public String keyId() {
    return keyId;
  }

  public List<String> path() {
    return path;
  }

  public long draw() {
    return draw;
  }

  /** The {@code session} field of a request to the generated stub. */
  public dev.randen.v1.Session message() {
    return dev.randen.v1.Session.newBuilder().setToken(token).build();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Session session && token.equals(session.token);
  }

  @Override
  public int hashCode() {
    return token.hashCode();
  }

  @Override
  public String toString() {
    return "Session[keyId=%s, path=%s, draw=%s]"
        .formatted(keyId, path, Long.toUnsignedString(draw));
  }
}
