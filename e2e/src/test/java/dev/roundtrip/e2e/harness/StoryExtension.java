package dev.roundtrip.e2e.harness;

import dev.roundtrip.e2e.controlplane.ControlPlane;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** Supplies a story's parameters, adds a {@link FailureReport} to a failure, and cleans up. */
final class StoryExtension implements ParameterResolver, TestExecutionExceptionHandler, AfterEachCallback {
    private static final ExtensionContext.Namespace STORE = ExtensionContext.Namespace.create(StoryExtension.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == App.class || type == Environment.class || type == ControlPlane.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // When Maven spreads classes over several JVMs, each class is a separate run, so only the session's store
        // outlives it.
        SharedSandbox shared = context.getStore(ExtensionContext.StoreScope.LAUNCHER_SESSION, STORE)
                .getOrComputeIfAbsent(SharedSandbox.class, _ -> new SharedSandbox(), SharedSandbox.class);
        if (parameter.getParameter().getType() == ControlPlane.class) {
            return shared.sandbox().cluster();
        }
        Environment env = context.getStore(STORE)
                .getOrComputeIfAbsent(
                        Environment.class,
                        _ -> new Environment(shared, context.getRequiredTestClass()),
                        Environment.class);
        return parameter.getParameter().getType() == App.class ? env.app() : env;
    }

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        Environment env = context.getStore(STORE).get(Environment.class, Environment.class);
        if (env != null) {
            // A suppressed error is printed with the failure but stays out of the closing summary.
            var report = new AssertionError(env.report());
            report.setStackTrace(new StackTraceElement[0]);
            failure.addSuppressed(report);
        }
        throw failure;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Environment env = context.getStore(STORE).get(Environment.class, Environment.class);
        if (env != null) {
            env.end(context.getExecutionException().isEmpty());
        }
    }
}
