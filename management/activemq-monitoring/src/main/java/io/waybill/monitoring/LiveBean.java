package io.waybill.monitoring;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InstanceNotFoundException;
import javax.management.MBeanException;
import javax.management.MBeanInfo;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;

/** A registered MBean. It holds no figures: each call reads them from the engine, on the caller's thread. */
record LiveBean<T>(MonitoredBroker broker, BeanType<T> type, Supplier<Optional<T>> current) implements DynamicMBean {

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
        throw new AttributeNotFoundException(
                "The attributes of Waybill's MBeans are read-only: " + attribute.getName());
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public @Nullable Object invoke(String operation, @Nullable Object @Nullable [] arguments, String[] signature)
            throws MBeanException, ReflectionException {
        try {
            T subject = current.get()
                    .orElseThrow(() -> new MBeanException(new InstanceNotFoundException("It has just been removed")));
            return type.invoke(
                    new BeanOperations(broker, Caller.current()),
                    subject,
                    operation,
                    arguments == null ? List.of() : Arrays.asList(arguments));
        } catch (UnavailableException e) {
            throw new IllegalStateException(e.getMessage());
        }
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        return type.info();
    }
}
