package dev.roundtrip.e2e.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * A {@link Story} that has a cluster to itself, so it may restart the controller or disturb the whole cluster. Keep
 * these few.
 */
@Test
@Tag("solo")
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(StoryExtension.class)
@ResourceLock(SharedSandbox.LOCK)
public @interface SoloStory {}
