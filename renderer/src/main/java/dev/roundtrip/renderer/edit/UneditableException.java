package dev.roundtrip.renderer.edit;

/** The change cannot be made in place. The message says why, and quotes nothing of the file. */
public final class UneditableException extends Exception {
    UneditableException(String why) {
        super(why);
    }
}
