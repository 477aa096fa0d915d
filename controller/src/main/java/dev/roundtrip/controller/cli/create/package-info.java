@NullMarked
package dev.roundtrip.controller.cli.create;

import org.jspecify.annotations.NullMarked;
