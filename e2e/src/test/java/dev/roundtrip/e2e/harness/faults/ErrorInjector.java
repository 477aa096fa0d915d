package dev.roundtrip.e2e.harness.faults;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import dev.roundtrip.e2e.harness.App;
import dev.roundtrip.e2e.process.ControllerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/**
 * Makes a method of a running controller fail on the threads with a given name. A GitSync's threads are named
 * {@code namespace/name}. It loads {@link ErrorAgent} into the process, so the distribution needs no hook and no flag. A
 * restart of the controller ends every effect.
 */
public record ErrorInjector(ControllerProcess controller, String thread, ErrorSite site) {
    public static final int ALWAYS = Integer.MAX_VALUE;

    private static Path jar;

    public ErrorInjector(ControllerProcess controller, App app, ErrorSite site) {
        this(controller, app.gitSync().namespace() + "/" + app.name(), site);
    }

    /** Makes the next {@code times} calls throw. */
    public ErrorInjector fail(Class<? extends Throwable> error, int times) {
        return send(error.getName(), times);
    }

    /** The next call does not return until {@link #stop()}. */
    public ErrorInjector hang() {
        return send(ErrorAgent.HANG, 1);
    }

    public void stop() {
        send(ErrorAgent.HANG, 0);
    }

    private ErrorInjector send(String error, int times) {
        synchronized (ErrorInjector.class) {
            try {
                VirtualMachine jvm = VirtualMachine.attach(String.valueOf(controller.pid()));
                try {
                    jvm.loadAgent(
                            jar().toString(),
                            String.join("#", site.className, site.method, thread, error, String.valueOf(times)));
                } finally {
                    jvm.detach();
                }
            } catch (IOException | AttachNotSupportedException | AgentLoadException | AgentInitializationException e) {
                throw new IllegalStateException("Cannot inject an Error at " + site + ". See the controller's log", e);
            }
        }
        return this;
    }

    private static Path jar() throws IOException {
        if (jar == null) {
            Manifest manifest = new Manifest();
            manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
            manifest.getMainAttributes().putValue("Agent-Class", ErrorAgent.class.getName());
            manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
            Path file = Files.createTempFile(Path.of("target"), "error-agent", ".jar")
                    .toAbsolutePath();
            file.toFile().deleteOnExit();
            try (var out = new JarOutputStream(Files.newOutputStream(file), manifest)) {
                for (Class<?> member : ErrorAgent.class.getNestMembers()) {
                    String name = member.getName().replace('.', '/') + ".class";
                    out.putNextEntry(new JarEntry(name));
                    try (var in = member.getResourceAsStream("/" + name)) {
                        in.transferTo(out);
                    }
                }
            }
            jar = file;
        }
        return jar;
    }
}
