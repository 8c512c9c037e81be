import static java.nio.charset.StandardCharsets.UTF_8;

import com.dylibso.chicory.build.time.compiler.Config;
import com.dylibso.chicory.build.time.compiler.Generator;
import com.dylibso.chicory.runtime.Instance;
import com.dylibso.chicory.wasm.Parser;
import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Compiles the WebAssembly module to classes, and writes Distributions: Generate MODULE FOLDER. */
final class Generate {
  private static final int FIRST_DISTRIBUTION = 16;

  private record Parameter(String name, String type, boolean required) {}

  private record Kind(int id, String name, String result, List<Parameter> parameters) {}

  public static void main(String[] args) throws IOException {
    var module = Path.of(args[0]);
    var classes = Path.of(args[1], "classes");
    var sources = Path.of(args[1], "sources");
    var config = Config.builder().withWasmFile(module).withName("dev.randen.internal.Compiled");
    config.withTargetClassFolder(classes).withTargetWasmFolder(classes);
    var generator = new Generator(config.withTargetSourceFolder(sources).build());
    generator.generateMetaWasm(generator.generateResources());
    generator.generateSources();
    try (var files = Files.newDirectoryStream(classes.resolve("dev/randen/internal"), "*.class")) {
      for (var file : files) {
        Files.write(file, withoutInterruption(Files.readAllBytes(file)));
      }
    }
    Files.writeString(sources.resolve("dev/randen/Distributions.java"), distributions(module));
  }

  /** Chicory abandons a call whose thread is interrupted, which would ruin other threads' Rngs. */
  private static byte[] withoutInterruption(byte[] compiled) {
    var writer = new ClassWriter(0);
    var filter =
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int flags, String of, String type, String s, String[] e) {
            return new MethodVisitor(api, super.visitMethod(flags, of, type, s, e)) {
              @Override
              public void visitMethodInsn(int op, String owner, String name, String t, boolean i) {
                if (name.equals("checkInterruption")) {
                  // A branch may lead here, and two can't share one stack map frame.
                  visitInsn(Opcodes.NOP);
                } else {
                  super.visitMethodInsn(op, owner, name, t, i);
                }
              }
            };
          }
        };
    new ClassReader(compiled).accept(filter, 0);
    return writer.toByteArray();
  }

  private static String distributions(Path module) {
    var instance = Instance.builder(Parser.parse(module)).build();
    instance.export("_initialize").apply();
    int result = (int) instance.export("randen_alloc").apply(16)[0];
    instance.export("randen_rng_kinds").apply(result);
    var memory = instance.memory();
    var json = memory.readString(memory.readInt(result + 8), memory.readInt(result + 4), UTF_8);
    var methods = new StringBuilder();
    for (var kind : new Gson().fromJson(json, Kind[].class)) {
      if (kind.id >= FIRST_DISTRIBUTION && !kind.result.equals("singles")) {
        int size = kind.parameters.size();
        methods.append(factory(kind, size));
        if (!kind.parameters.get(size - 1).required) {
          methods.append(
              factory(kind, (int) kind.parameters.stream().filter(p -> p.required).count()));
        }
      }
    }
    var source =
        """
        package dev.randen;

        /** Every distribution. Where parameters have defaults, a second method leaves them out. */
        public final class Distributions {
          private Distributions() {}
        %s}
        """;
    return source.formatted(methods);
  }

  /** A method that takes the kind's first {@code size} parameters. */
  private static String factory(Kind kind, int size) {
    var declared = new ArrayList<String>();
    var passed = new ArrayList<>(List.of(String.valueOf(kind.id)));
    var names = kind.parameters.stream().map(parameter -> '"' + parameter.name + '"').toList();
    passed.add("java.util.List.of(" + String.join(", ", names) + ")");
    passed.add(String.valueOf(kind.parameters.stream().anyMatch(p -> p.type.equals("vector"))));
    for (var parameter : kind.parameters.subList(0, size)) {
      boolean vector = parameter.type.equals("vector");
      var type = vector ? "double[] " : parameter.type.equals("integer") ? "long " : "double ";
      declared.add(type + parameter.name);
      passed.add(parameter.name + (vector ? ".clone()" : ""));
    }
    var words = Pattern.compile("_(.)").matcher(kind.name);
    return "\n  public static %1$s %2$s(%3$s) {\n    return new %1$s(%4$s);\n  }\n"
        .formatted(
            kind.result.equals("integers") ? "Distribution.Integers" : "Distribution.Reals",
            words.replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT)),
            String.join(", ", declared),
            String.join(", ", passed));
  }
}
