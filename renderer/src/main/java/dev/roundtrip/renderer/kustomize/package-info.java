/** Builds kustomizations by running Kustomize on checked copies of their files. */
@NullMarked
package dev.roundtrip.renderer.kustomize;

import org.jspecify.annotations.NullMarked;
