/** Changes values in a YAML or JSON file, and leaves every other byte as its author wrote it. */
@NullMarked
package dev.roundtrip.renderer.edit;

import org.jspecify.annotations.NullMarked;
