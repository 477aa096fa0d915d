/** Shell completion for bash and zsh. */
@NullMarked
package dev.roundtrip.controller.cli.completion;

import org.jspecify.annotations.NullMarked;
