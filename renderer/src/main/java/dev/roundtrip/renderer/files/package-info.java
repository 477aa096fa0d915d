/** Reads a repository's files and the manifests in them, within the limits. */
@NullMarked
package dev.roundtrip.renderer.files;

import org.jspecify.annotations.NullMarked;
