@NullMarked
package dev.roundtrip.renderer.kustomize;

import org.jspecify.annotations.NullMarked;
