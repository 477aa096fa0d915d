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
 * Makes a method of a running controller fail on one GitSync's threads, which bear its {@code namespace/name}. It loads
 * {@link ErrorAgent} into the process, so the distribution needs no hook and no flag. A restart ends every effect.
 *
 * @param site a class below {@code dev.roundtrip} and one of its methods, as in {@code controller.sync.Healer#consider}
 */
public record ErrorInjector(ControllerProcess controller, String thread, String site) {
    /** On the loop's own thread, whenever it looks at the status. An Error here kills the loop. */
    public static final String IN_LOOP = "controller.sync.StatusWriter#write";

    /** On a deploy's worker, just before an object is written. An Error here fails that object. */
    public static final String IN_DEPLOY = "controller.sync.Rollout#apply";

    /** On the loop, while an object's change is taken in. An Error here sets that object aside. */
    public static final String IN_JUDGING = "controller.sync.Journal#changed";

    public static final int ALWAYS = Integer.MAX_VALUE;

    private static Path jar;

    public ErrorInjector(ControllerProcess controller, App app, String site) {
        this(controller, app.gitSync().namespace() + "/" + app.name(), site);
    }

    /** The next so many calls throw. */
    public ErrorInjector fail(Class<? extends Throwable> error, int times) {
        return order(error.getName(), times);
    }

    /** The next call does not return until {@link #stop()}. */
    public ErrorInjector hang() {
        return order(ErrorAgent.HANG, 1);
    }

    public void stop() {
        order(ErrorAgent.HANG, 0);
    }

    private ErrorInjector order(String error, int times) {
        synchronized (ErrorInjector.class) {
            try {
                VirtualMachine jvm = VirtualMachine.attach(String.valueOf(controller.pid()));
                try {
                    jvm.loadAgent(
                            jar().toString(),
                            String.join("#", "dev.roundtrip." + site, thread, error, String.valueOf(times)));
                } finally {
                    jvm.detach();
                }
            } catch (IOException | AttachNotSupportedException | AgentLoadException | AgentInitializationException e) {
                throw new IllegalStateException("Cannot sabotage " + site + ". See the controller's log", e);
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
