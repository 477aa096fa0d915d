package dev.roundtrip.renderer.manifest;

/** A file that cannot be read. The message gives file, line and remedy, and none of the text, which may be secret. */
public final class YamlException extends IllegalArgumentException {
    YamlException(String file, int line, String problem) {
        super(file + ":" + line + ": " + problem);
    }
}
