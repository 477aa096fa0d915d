@NullMarked
package dev.roundtrip.controller.cli.completion;

import org.jspecify.annotations.NullMarked;
