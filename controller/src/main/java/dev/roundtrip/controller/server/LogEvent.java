package dev.roundtrip.controller.server;

import java.time.Instant;
import java.util.List;
import org.slf4j.event.KeyValuePair;
import org.slf4j.event.Level;

record LogEvent(Instant time, Level level, String logger, String message, List<KeyValuePair> pairs) {}
