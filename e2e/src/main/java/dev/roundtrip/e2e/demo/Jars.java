package dev.roundtrip.e2e.demo;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Changes the form, but not the code, of the jars whose classes the JVM would leave out of an ahead-of-time cache. */
final class Jars {
    private Jars() {}

    static void makeCacheable(Path lib) throws IOException {
        try (DirectoryStream<Path> jars = Files.newDirectoryStream(lib, "*.jar")) {
            for (Path jar : jars) {
                try (FileSystem content = FileSystems.newFileSystem(jar)) {
                    removeSignatures(content);
                    if (jar.getFileName().toString().startsWith("picocli-")) {
                        addStackMaps(content);
                    }
                }
            }
        }
    }

    /** JGit's jar is signed. Nothing relies on those signatures. */
    private static void removeSignatures(FileSystem jar) throws IOException {
        try (var signatures = Files.newDirectoryStream(jar.getPath("META-INF"), "*.{SF,RSA,DSA,EC}")) {
            for (Path signature : signatures) {
                Files.delete(signature);
            }
        }
    }

    /** picocli's classes are in Java 5's format, which has none, and so must be verified on every start. */
    private static void addStackMaps(FileSystem jar) throws IOException {
        ClassFile format = ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS);
        ClassTransform newer = (builder, element) -> builder.with(
                element instanceof ClassFileVersion ? ClassFileVersion.of(ClassFile.JAVA_7_VERSION, 0) : element);
        try (Stream<Path> files = Files.walk(jar.getPath("picocli"))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".class")).toList()) {
                ClassModel model = format.parse(file);
                if (model.majorVersion() < ClassFile.JAVA_6_VERSION) {
                    Files.write(
                            file,
                            format.transformClass(
                                    model,
                                    newer.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL))));
                }
            }
        }
    }
}
