package dev.roundtrip.e2e.harness.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The compiler does not notice when a method that is named in a string moves, and some sites are used only in long runs. */
class ErrorSiteTest {
    @ParameterizedTest
    @EnumSource
    void theMethodExists(ErrorSite site) throws ClassNotFoundException {
        Class<?> type = Class.forName(site.className, false, getClass().getClassLoader());

        assertThat(type.getDeclaredMethods()).extracting(Method::getName).contains(site.method);
    }
}
