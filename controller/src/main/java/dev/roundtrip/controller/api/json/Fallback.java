package dev.roundtrip.controller.api.json;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * The value that a missing field is read as. Unlike {@code @Default}, it is not part of the CRD, so the API server does
 * not write it into stored objects.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface Fallback {
    String value();
}
