package io.waybill.support;

import io.waybill.support.client.ClientVersion;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a test once for each {@link ClientVersion}, which it takes as its parameter. */
@ParameterizedTest
@EnumSource(ClientVersion.class)
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface WithEveryClient {}
