package dev.stillpoint;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.ClassUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.jspecify.annotations.Nullable;

/**
 * A user's class with its constructor's numbers, as {@code com.example.Cauchy:0.5}. Only that text
 * travels or is stored. Nothing is loaded before {@link #as}, and nothing runs unless it is of the
 * type that is asked for.
 */
public final class UserClass implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Pattern QUALIFIED =
      Pattern.compile("(\\p{javaJavaIdentifierPart}+\\.)+\\p{javaJavaIdentifierPart}+(:.*)?");

  private final String name;
  private final List<Double> numbers;
  private transient volatile @Nullable Object instance;

  public UserClass(String text) {
    String[] parts = text.strip().split(":", -1);
    name = parts[0];
    numbers = Stream.of(parts).skip(1).map(OptionText::finite).toList();
  }

  /** Whether the text begins with a package and a class. */
  public static boolean isNamedBy(String text) {
    return QUALIFIED.matcher(text.strip()).matches();
  }

  /** The text from which an object with the same fields is made again, or a refusal. */
  public static String textOf(Object given) {
    Class<?> type = given.getClass();
    if (Modifier.isPublic(type.getModifiers()) && isNamedBy(type.getName())) {
      List<?> fields = fields(given);
      if (fields.stream().allMatch(Double.class::isInstance)) {
        String text = spell(type.getName(), fields);
        if (fields(new UserClass(text).create(type)).equals(fields)) {
          return text;
        }
      }
    }
    throw new InputException(
        "%s cannot be stored as a name and numbers. Use a public class in a package, whose only fields are the doubles that its constructor takes, such as a record; or give its name as text."
            .formatted(type.getName()));
  }

  private static List<?> fields(Object of) {
    return FieldUtils.getAllFieldsList(of.getClass()).stream()
        .filter(field -> !Modifier.isStatic(field.getModifiers()))
        .map((Field field) -> Failable.get(() -> FieldUtils.readField(field, of, true)))
        .toList();
  }

  /** The instance, which the first call makes. */
  public <T> T as(Class<T> type) {
    Object made = instance;
    if (made == null) {
      Class<?> found = find();
      if (!type.isAssignableFrom(found)) {
        throw new InputException("%s does not implement %s.".formatted(name, type.getName()));
      }
      made = create(found);
      instance = made;
    }
    return type.cast(made);
  }

  /** A hash of the class's own bytecode; the same for all whose loader keeps no file. */
  public String fingerprint() {
    return Uncheck.get(this::hashOfFile);
  }

  private String hashOfFile() throws IOException {
    Class<?> type = find();
    String file = "/" + type.getName().replace('.', '/') + ".class";
    try (InputStream in = type.getResourceAsStream(file)) {
      return Integer.toHexString(in == null ? 0 : Arrays.hashCode(in.readAllBytes()));
    }
  }

  /** Spark adds a job's jars to the thread's loader, which may be below Stillpoint's own. */
  private Class<?> find() {
    ClassLoader loader =
        Objects.requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), UserClass.class.getClassLoader());
    try {
      return ClassUtils.getClass(loader, name, false);
    } catch (ClassNotFoundException e) {
      throw new InputException(
          "The class %s was not found. Give its full name, and its jar in the Spark property spark.jars or in spark-submit --jars."
              .formatted(name),
          e);
    } catch (LinkageError e) {
      throw new InputException("The class %s cannot be loaded: %s".formatted(name, e), e);
    }
  }

  private Object create(Class<?> type) {
    Class<?>[] doubles = Collections.nCopies(numbers.size(), double.class).toArray(Class<?>[]::new);
    try {
      return type.getConstructor(doubles).newInstance(numbers.toArray());
    } catch (InvocationTargetException | LinkageError e) {
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    } catch (ReflectiveOperationException e) {
      throw new InputException(
          "%s must be a public class with a public constructor that takes %s. A constructor's numbers follow the name, as in %1$s:0.5."
              .formatted(
                  name,
                  numbers.isEmpty()
                      ? "nothing"
                      : numbers.size() == 1 ? "one double" : numbers.size() + " doubles"),
          e);
    }
  }

  /** What the user's code threw, as a refusal that names it. */
  public InputException failure(Throwable thrown) {
    return new InputException("%s failed with %s".formatted(this, thrown), thrown);
  }

  private static String spell(String name, List<?> numbers) {
    return numbers.stream().map(number -> ":" + number).collect(Collectors.joining("", name, ""));
  }

  @Override
  public String toString() {
    return spell(name, numbers);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof UserClass same && toString().equals(same.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }
}
