package io.waybill.monitoring;

import java.util.Optional;
import java.util.function.Supplier;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/** A registered MBean. It holds no figures: each call reads them from the engine, on the caller's thread. */
record LiveBean<T>(BeanType<T> type, Supplier<Optional<T>> current) implements DynamicMBean {

    @Override
    public @Nullable Object getAttribute(String attribute) throws AttributeNotFoundException {
        try {
            T subject = current.get().orElseThrow(() -> new AttributeNotFoundException("It has just been removed"));
            return type.read(subject, attribute);
        } catch (UnavailableException e) {
            // A remote client has only the JDK's classes.
            throw new IllegalStateException(e.getMessage());
        }
    }

    @Override
    public AttributeList getAttributes(String[] attributes) {
        AttributeList values = new AttributeList();
        try {
            Optional<T> subject = current.get();
            for (String attribute : attributes) {
                if (subject.isPresent() && type.attributes().contains(attribute)) {
                    values.add(new Attribute(attribute, type.read(subject.get(), attribute)));
                }
            }
            return values;
        } catch (UnavailableException | AttributeNotFoundException unread) {
            // JMX leaves out of the list what could not be read.
            return values;
        }
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException("Waybill's MBeans are read-only: " + attribute.getName());
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(
                new NoSuchMethodException(operation), "Waybill's MBeans have no operations; use its HTTP API");
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        return type.info();
    }
}
