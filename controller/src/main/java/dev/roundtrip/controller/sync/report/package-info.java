@NullMarked
package dev.roundtrip.controller.sync.report;

import org.jspecify.annotations.NullMarked;
