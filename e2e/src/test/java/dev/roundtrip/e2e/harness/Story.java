package dev.roundtrip.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * A test that runs concurrently with others on the {@link SharedSandbox}. Its parameters are any number of
 * {@link App}s, and its {@link Environment}.
 */
@Test
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(StoryExtension.class)
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock(value = SharedSandbox.LOCK, mode = ResourceAccessMode.READ)
public @interface Story {}
