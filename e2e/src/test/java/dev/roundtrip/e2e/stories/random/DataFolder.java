package dev.roundtrip.e2e.stories.random;

import dev.roundtrip.e2e.process.Command;
import dev.roundtrip.e2e.process.ControllerProcess;
import dev.roundtrip.e2e.process.Folders;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Damages the controller's data folder, which may be in use at the time. */
final class DataFolder {
    private static final String FILLER = "filler";

    private final ControllerProcess controller;
    private final Random random;
    private long onSmallDisk = -1;

    DataFolder(ControllerProcess controller, long seed) {
        this.controller = controller;
        this.random = new Random(seed);
    }

    void wipe() {
        entries(seenByController().toFile()).toList().reversed().forEach(File::delete);
    }

    /** Truncates, overwrites or removes four files, and four more among those that are not loose Git objects. */
    void corrupt() {
        List<File> files = entries(seenByController().toFile())
                .filter(file -> file.isFile() && !file.getName().equals(FILLER))
                .toList();
        List<File> vital = files.stream()
                .filter(file -> file.getParentFile().getName().length() != 2)
                .toList();
        for (List<File> among : List.of(files, vital)) {
            for (int i = 0; i < 4 && !among.isEmpty(); i++) {
                damage(among.get(random.nextInt(among.size())).toPath());
            }
        }
    }

    /** Why no disk can be filled here, or the empty string. */
    String whyNoSmallDisk() {
        try {
            Files.createDirectories(controller.dataFolder());
            Command.Result result =
                    Command.of(smallDisk().toArray(String[]::new)).attempt("/bin/true");
            return result.exit() == 0 ? "" : result.toString().replace('\n', ' ');
        } catch (IOException | UncheckedIOException e) {
            return e.toString();
        }
    }

    boolean isOnSmallDisk() {
        return onSmallDisk == controller.pid() && controller.isAlive();
    }

    /** The disk is mounted for the new process alone, and goes with it. */
    void restartOnSmallDisk(Runnable meanwhile) {
        controller.restartUnder(smallDisk(), () -> {
            Folders.delete(controller.dataFolder());
            controller.dataFolder().toFile().mkdirs();
            meanwhile.run();
        });
        onSmallDisk = controller.pid();
    }

    /** Returns what frees the space again. */
    Runnable fill() {
        if (!isOnSmallDisk()) {
            throw new IllegalStateException("Only the small disk may be filled");
        }
        Path filler = seenByController().resolve(FILLER);
        try (OutputStream out = Files.newOutputStream(filler)) {
            while (true) {
                out.write(new byte[4096]);
            }
        } catch (IOException e) {
            if (filler.getParent().toFile().getUsableSpace() > 1 << 20) {
                throw new UncheckedIOException(e);
            }
        }
        return () -> filler.toFile().delete();
    }

    private List<String> smallDisk() {
        return List.of(
                "/usr/bin/env",
                "PATH=/usr/bin:/bin",
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=48m none \"$0\" && PATH= exec \"$@\"",
                controller.dataFolder().toString());
    }

    private Path seenByController() {
        return isOnSmallDisk()
                ? Path.of("/proc/" + onSmallDisk + "/root" + controller.dataFolder())
                : controller.dataFolder();
    }

    private void damage(Path file) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            int at = random.nextInt(bytes.length + 1);
            file.toFile().setWritable(true);
            switch (random.nextInt(3)) {
                case 0 -> Files.delete(file);
                case 1 -> Files.write(file, Arrays.copyOf(bytes, at));
                default -> {
                    for (int i = at; i < Math.min(bytes.length, at + 16); i++) {
                        bytes[i] = (byte) random.nextInt();
                    }
                    Files.write(file, bytes);
                }
            }
        } catch (IOException _) {
            // The controller has removed it meanwhile, or the disk is full.
        }
    }

    /** Lists everything below a folder, parents first. Unlike Files.walk, this tolerates files that disappear meanwhile. */
    private static Stream<File> entries(File folder) {
        File[] children = folder.listFiles();
        return children == null
                ? Stream.of()
                : Stream.of(children).sorted().flatMap(child -> Stream.concat(Stream.of(child), entries(child)));
    }
}
