package dev.roundtrip.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.condition.EnabledIf;

/** Plain {@code e2e/test} skips this test to stay under ten minutes. It runs by name, or under {@code --all} or {@code --long}. */
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
@EnabledIf("dev.roundtrip.e2e.harness.RunMode#includesLongRun")
public @interface LongRun {}
