package dev.stillpoint.rounds;

import dev.stillpoint.UserClass;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.Failable;

/**
 * Encodes a record by its components, so that no field's position is written down anywhere.
 *
 * <p>Components may be ints, longs, doubles, flags, enums, texts, arrays of doubles or ints, lists
 * and records. Those of an answer may be doubles, longs and arrays of doubles. Arrays of doubles
 * travel in the round's {@link SharedArrays}, and cannot be within a list.
 */
public final class Codec {
  private static final ClassValue<Codec> OF =
      new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
          return new Codec(type);
        }
      };
  private static final Map<String, Class<?>> CLASSES = new ConcurrentHashMap<>();

  private final Class<?>[] types;
  private final Type[] genericTypes;
  private final ArrayLayout[] layouts;
  private final Method[] accessors;
  private final Constructor<?> constructor;

  private Codec(Class<?> type) {
    RecordComponent[] components = type.getRecordComponents();
    types = new Class<?>[components.length];
    layouts = new ArrayLayout[components.length];
    accessors = new Method[components.length];
    for (int c = 0; c < components.length; c++) {
      As as = components[c].getAnnotation(As.class);
      types[c] = components[c].getType();
      layouts[c] = as == null ? ArrayLayout.PLAIN : as.value();
      accessors[c] = components[c].getAccessor();
      accessors[c].setAccessible(true);
    }
    constructor = Failable.get(() -> type.getDeclaredConstructor(types));
    constructor.setAccessible(true);
    genericTypes =
        Arrays.stream(components).map(RecordComponent::getGenericType).toArray(Type[]::new);
  }

  /** Names a class of this program; driver and workers run the same jar. */
  public static void putClass(Class<?> type, Packet out) {
    out.putText(type.getName());
  }

  public static Class<?> getClass(Packet.Reader in) {
    return CLASSES.computeIfAbsent(
        in.getText(),
        name -> Failable.get(() -> Class.forName(name, false, Codec.class.getClassLoader())));
  }

  /** Writes a record for the workers. */
  public static void send(Object record, Columns columns, SharedArrays sharedArrays, Packet out) {
    write(record, out, (layout, array) -> layout.send(array, columns, sharedArrays, out));
  }

  /** Writes a record that holds no array of doubles. */
  public static Packet write(Record record, Packet out) {
    write(
        record,
        out,
        (layout, array) -> {
          throw new IllegalArgumentException("An array cannot travel in " + record.getClass());
        });
    return out;
  }

  private static void write(Object record, Packet out, BiConsumer<ArrayLayout, double[]> arrays) {
    Codec codec = OF.get(record.getClass());
    Object[] values = codec.values(record);
    for (int c = 0; c < values.length; c++) {
      if (values[c] instanceof double[] array) {
        arrays.accept(codec.layouts[c], array);
      } else if (values[c] instanceof Record nested) {
        if (!codec.types[c].isRecord()) {
          putClass(nested.getClass(), out);
        }
        write(nested, out, arrays);
      } else {
        put(values[c], out);
      }
    }
  }

  /** Reads a record that holds no array of doubles. */
  public static <T> T read(Class<T> type, Packet.Reader in) {
    return receive(type, in, none -> new double[0]);
  }

  /** Reads what {@link #send} wrote, and has its arrays made by the given function. */
  public static <T> T receive(
      Class<T> type, Packet.Reader in, Function<ArrayLayout, double[]> arrays) {
    Codec codec = OF.get(type);
    Object[] values = new Object[codec.types.length];
    Arrays.setAll(
        values,
        c ->
            codec.types[c] == double[].class
                ? arrays.apply(codec.layouts[c])
                : get(codec.genericTypes[c], in, arrays));
    return type.cast(codec.create(values));
  }

  /** Has the round fill the arrays of a total. */
  public static void expect(Record total, Columns columns, SharedArrays sharedArrays) {
    Codec codec = OF.get(total.getClass());
    Object[] values = codec.values(total);
    for (int c = 0; c < values.length; c++) {
      if (values[c] instanceof double[] array && codec.layouts[c] != ArrayLayout.BY_SHARD) {
        codec.layouts[c].expect(array, columns, sharedArrays);
      }
    }
  }

  /** Writes a shard's answer. */
  public static void reply(Record answer, WorkerArrays shard, Context context, Packet out) {
    Codec codec = OF.get(answer.getClass());
    Object[] values = codec.values(answer);
    for (int c = 0; c < values.length; c++) {
      if (!(values[c] instanceof double[] array)) {
        put(values[c], out);
      } else if (codec.layouts[c] == ArrayLayout.BY_SHARD) {
        out.putDouble(array[0]);
      } else {
        codec.layouts[c].reply(array, shard, context);
      }
    }
  }

  /** Merges what {@link #reply} wrote into the packet. The total keeps its arrays. */
  @SuppressWarnings("unchecked") // The same class is created.
  public static <A extends Record> A merge(A total, Packet.Reader in, int shard) {
    Codec codec = OF.get(total.getClass());
    Object[] values = codec.values(total);
    for (int c = 0; c < values.length; c++) {
      if (values[c] instanceof double[] array) {
        if (codec.layouts[c] == ArrayLayout.BY_SHARD) {
          array[shard] = in.getDouble();
        }
      } else if (values[c] instanceof Double number) {
        values[c] =
            codec.layouts[c] == ArrayLayout.LARGEST
                ? Math.max(number, in.getDouble())
                : number + in.getDouble();
      } else {
        values[c] = (Long) values[c] + in.getLong();
      }
    }
    return (A) codec.create(values);
  }

  @SuppressWarnings("EnumOrdinal")
  private static void put(Object value, Packet out) {
    if (value instanceof int[] array) {
      out.putInt(array.length).putInts(array, 0, array.length);
    } else if (value instanceof List<?> list) {
      out.putInt(list.size());
      list.forEach(item -> put(item, out));
    } else if (value instanceof Record item) {
      write(item, out);
    } else if (value instanceof String text) {
      out.putText(text);
    } else if (value instanceof UserClass named) {
      out.putText(named.toString());
    } else if (value instanceof Double number) {
      out.putDouble(number);
    } else if (value instanceof Long number) {
      out.putLong(number);
    } else if (value instanceof Enum<?> constant) {
      out.putInt(constant.ordinal());
    } else if (value instanceof Boolean flag) {
      out.putInt(flag ? 1 : 0);
    } else {
      out.putInt((Integer) value);
    }
  }

  private static Object get(
      Type declared, Packet.Reader in, Function<ArrayLayout, double[]> arrays) {
    if (declared instanceof ParameterizedType list) {
      Type item = list.getActualTypeArguments()[0];
      return IntStream.range(0, in.getInt()).mapToObj(at -> get(item, in, arrays)).toList();
    }
    Class<?> type = (Class<?>) declared;
    if (type == int[].class) {
      int[] array = new int[in.getInt()];
      in.getInts(array, 0, array.length);
      return array;
    } else if (type == String.class) {
      return in.getText();
    } else if (type == UserClass.class) {
      return new UserClass(in.getText());
    } else if (type == double.class) {
      return in.getDouble();
    } else if (type == long.class) {
      return in.getLong();
    } else if (type == int.class || type == Integer.class) {
      return in.getInt();
    } else if (type == boolean.class) {
      return in.getInt() == 1;
    } else if (type.isEnum()) {
      return type.getEnumConstants()[in.getInt()];
    }
    Class<?> actual = type.isRecord() ? type : getClass(in).asSubclass(type);
    return receive(actual, in, arrays);
  }

  private Object[] values(Object record) {
    Object[] values = new Object[accessors.length];
    Arrays.setAll(values, c -> Failable.get(() -> accessors[c].invoke(record)));
    return values;
  }

  private Object create(Object[] values) {
    return Failable.get(() -> constructor.newInstance(values));
  }
}
