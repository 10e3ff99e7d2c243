package io.waybill.amqpmessage;

import io.waybill.core.message.PropertyMap;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Decimal128;
import org.apache.qpid.protonj2.types.Decimal32;
import org.apache.qpid.protonj2.types.Decimal64;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedByte;
import org.apache.qpid.protonj2.types.UnsignedInteger;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.UnsignedShort;
import org.jspecify.annotations.Nullable;

/** Reads AMQP values as those of a {@link PropertyMap}, up to a number of them in all. */
final class CanonicalValues {

    /** A value of two bytes can take fifty on the heap. */
    static final int MAX_VALUES = 1 << 20;

    /** The value is sound, and JMS has nothing like it. */
    static final class NoJmsTypeException extends Exception {
        private static final long serialVersionUID = 1;

        NoJmsTypeException() {
            super(null, null, false, false);
        }
    }

    private final AmqpInput in;
    private long values;

    CanonicalValues(AmqpInput in) {
        this.in = in;
    }

    /** A value that has no JMS type becomes the bytes of its encoding. */
    @Nullable
    Object property(int at) {
        try {
            return read(at, 1);
        } catch (NoJmsTypeException e) {
            return in.encoding(at);
        }
    }

    /** {@code depth} counts the lists and maps around it. */
    @Nullable
    Object read(int at, int depth) throws NoJmsTypeException {
        if (in.isScalar(at)) {
            return scalar(in.read(at));
        } else if (in.isDescribed(at)) {
            throw new NoJmsTypeException();
        }
        if (depth >= PropertyMap.MAX_DEPTH) {
            throw new PropertyMap.OverLimitException("its values nest more than " + PropertyMap.MAX_DEPTH + " deep");
        }
        values += 1 + in.count(at);
        if (values > MAX_VALUES) {
            throw new PropertyMap.OverLimitException("its lists and maps have more than " + MAX_VALUES + " values");
        }
        return in.isMap(at) ? map(at, depth + 1) : in.isList(at) ? list(at, depth + 1) : array(at);
    }

    private List<@Nullable Object> list(int at, int depth) throws NoJmsTypeException {
        List<@Nullable Object> list = new ArrayList<>();
        for (int element : in.elements(at)) {
            list.add(read(element, depth));
        }
        return list;
    }

    private Map<String, @Nullable Object> map(int at, int depth) throws NoJmsTypeException {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        int[] elements = in.elements(at);
        for (int i = 0; i < elements.length; i += 2) {
            if (!in.isText(elements[i])) {
                throw new NoJmsTypeException();
            }
            map.put(String.valueOf(in.read(elements[i])), read(elements[i + 1], depth));
        }
        return map;
    }

    private List<@Nullable Object> array(int at) throws NoJmsTypeException {
        if (!in.isScalar(in.afterCount(at))) {
            throw new NoJmsTypeException();
        }
        Object array = Objects.requireNonNull(in.read(at));
        List<@Nullable Object> list = new ArrayList<>();
        for (int i = 0; i < Array.getLength(array); i++) {
            list.add(scalar(Array.get(array, i)));
        }
        return list;
    }

    /** An unsigned number keeps its width if it fits, as in ActiveMQ Classic. */
    private static @Nullable Object scalar(@Nullable Object value) throws NoJmsTypeException {
        if (value instanceof UnsignedByte number) {
            return number.byteValue() >= 0 ? (Object) number.byteValue() : (Object) number.shortValue();
        } else if (value instanceof UnsignedShort number) {
            return number.shortValue() >= 0 ? (Object) number.shortValue() : (Object) number.intValue();
        } else if (value instanceof UnsignedInteger number) {
            return number.intValue() >= 0 ? (Object) number.intValue() : (Object) number.longValue();
        } else if (value instanceof UnsignedLong number) {
            return number.longValue() >= 0 ? (Object) number.longValue() : Long.toUnsignedString(number.longValue());
        } else if (value instanceof UUID || value instanceof Symbol) {
            return value.toString();
        } else if (value instanceof Binary binary) {
            return binary.asByteArray();
        } else if (value instanceof Decimal32 || value instanceof Decimal64 || value instanceof Decimal128) {
            throw new NoJmsTypeException();
        }
        return value;
    }
}
