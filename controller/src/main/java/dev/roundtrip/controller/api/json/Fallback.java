package dev.roundtrip.controller.api.json;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The default of a missing field. Unlike {@code @Default}, it is not in the CRD, and so is never stored. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Fallback {
    String value();
}
