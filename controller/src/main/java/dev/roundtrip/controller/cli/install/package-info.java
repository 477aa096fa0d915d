@NullMarked
package dev.roundtrip.controller.cli.install;

import org.jspecify.annotations.NullMarked;
