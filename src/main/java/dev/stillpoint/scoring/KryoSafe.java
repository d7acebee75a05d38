package dev.stillpoint.scoring;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import java.io.Serializable;

/** Carries a value between machines even if Spark is set to Kryo, which cannot write records. */
@DefaultSerializer(JavaSerializer.class)
public record KryoSafe<T extends Serializable>(T value) implements Serializable {}
