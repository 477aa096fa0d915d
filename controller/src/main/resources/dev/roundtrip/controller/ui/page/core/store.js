// Data that views ask for while they draw. It stays current for as long as they go on asking.
import { request } from './api.js';
import { redraw } from './redraw.js';

/** The controller saves its record up to a second after it reports a change. */
const SETTLED_MS = 1500;
const POLL_MS = 5000;
const RETRY_MS = 15000;
/** The dashboard or the API server is gone. The page says so above what it last knew. */
const OUT_OF_REACH = [0, 401, 503];

const entries = new Map();
let used = new Set();

/**
 * Gives `{data, error}`, with neither while the first answer is awaited.
 * It is read again when `stamp` or `exactly` (the address to ask, if not `url`) changes, and with `poll` every few seconds.
 */
export function load(url, { stamp = '', poll = false, exactly = url } = {}) {
  if (!entries.has(url)) entries.set(url, { rested: 0, due: Infinity });
  const entry = Object.assign(entries.get(url), { url: exactly, poll, wanted: `${stamp} ${exactly}` });
  used.add(url);
  consider(entry);
  return entry;
}

/** Why some of what is on show could not be read again, if it could not. */
export function staleness() {
  return [...used].map((url) => entries.get(url)).find(({ data, error }) => data && error)?.error.message;
}

export function forgetUnused() {
  for (const url of entries.keys()) if (!used.has(url)) entries.delete(url);
  used = new Set();
}

export function reloadAll() {
  for (const entry of entries.values()) entry.asked = null;
  redraw();
}

function consider(entry) {
  const now = performance.now();
  if (!entry.busy && now >= entry.rested && (entry.asked !== entry.wanted || now >= entry.due)) read(entry);
}

async function read(entry) {
  const changed = entry.asked !== entry.wanted;
  const began = performance.now();
  Object.assign(entry, { busy: true, asked: entry.wanted });
  const outcome = await request(entry.url).then(
    (data) => ({ data, error: null }),
    (error) => ({ data: OUT_OF_REACH.includes(error.status) ? entry.data : null, error }),
  );
  const now = performance.now();
  // A slow answer, as about a thousand objects, is asked for less often.
  const took = now - began;
  const pause = outcome.error ? RETRY_MS : changed ? SETTLED_MS : POLL_MS;
  const due = entry.poll || outcome.error ? now + Math.max(pause, 10 * took) : Infinity;
  Object.assign(entry, outcome, { busy: false, rested: now + Math.min(took, POLL_MS), due });
  redraw();
}

setInterval(() => document.hidden || entries.forEach(consider), 250);
