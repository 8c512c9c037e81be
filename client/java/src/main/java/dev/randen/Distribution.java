package dev.randen;

import java.util.Arrays;
import java.util.List;

/** An immutable distribution with its parameters. {@link Distributions} makes them. */
public abstract sealed class Distribution {
  final int kind;
  final List<String> names;
  final boolean givesVectors;
  final Object[] arguments;

  private Distribution(int kind, List<String> names, boolean givesVectors, Object[] arguments) {
    this.kind = kind;
    this.names = names;
    this.givesVectors = givesVectors;
    this.arguments = arguments;
  }

  Object[] argumentsWith(String name, Object column) {
    if (!names.contains(name)) {
      throw new IllegalArgumentException("there is no parameter " + name + ", only " + names);
    }
    var changed = Arrays.copyOf(arguments, names.size());
    changed[names.indexOf(name)] = column;
    return changed;
  }

  /** A distribution of reals. */
  public static final class Reals extends Distribution {
    Reals(int kind, List<String> names, boolean givesVectors, Object... arguments) {
      super(kind, names, givesVectors, arguments);
    }

    /** The same, but the parameter has an entry for each value. */
    public Reals each(String parameter, double[] column) {
      return new Reals(kind, names, givesVectors, argumentsWith(parameter, column.clone()));
    }
  }

  /** A distribution of 64-bit integers. */
  public static final class Integers extends Distribution {
    Integers(int kind, List<String> names, boolean givesVectors, Object... arguments) {
      super(kind, names, givesVectors, arguments);
    }

    /** The same, but the parameter has an entry for each value. */
    public Integers each(String parameter, double[] column) {
      return new Integers(kind, names, givesVectors, argumentsWith(parameter, column.clone()));
    }

    public Integers each(String parameter, long[] column) {
      return new Integers(kind, names, givesVectors, argumentsWith(parameter, column.clone()));
    }
  }
}
