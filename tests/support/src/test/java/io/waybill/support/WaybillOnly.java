package io.waybill.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** Marks a test that the {@code classic} profile leaves out. Every other test must pass on both brokers. */
@Tag("waybill-only")
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface WaybillOnly {

    /** What Classic does instead, or why the test does not apply to it. */
    String value();
}
