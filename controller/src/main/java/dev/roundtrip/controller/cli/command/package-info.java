/** The commands that read or act on GitSyncs and local sources, and the base classes of all commands. */
@NullMarked
package dev.roundtrip.controller.cli.command;

import org.jspecify.annotations.NullMarked;
