/** Bare Git repositories. No JGit type appears in a public signature. */
@NullMarked
package dev.roundtrip.git;

import org.jspecify.annotations.NullMarked;
