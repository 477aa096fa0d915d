/** What a person reads of a GitSync and does to it, with their own rights. The commands and the dashboard share it. */
@NullMarked
package dev.roundtrip.controller.user;

import org.jspecify.annotations.NullMarked;
