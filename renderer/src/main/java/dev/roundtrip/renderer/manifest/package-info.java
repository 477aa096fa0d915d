/** Manifests, the names of objects and fields, and their JSON and YAML forms. */
@NullMarked
package dev.roundtrip.renderer.manifest;

import org.jspecify.annotations.NullMarked;
