// A cache of the data that views load while they draw. An entry is refreshed as long as a view uses it.
import { request } from './api.js';
import { redraw } from './redraw.js';

/** The controller saves its checkpoint up to a second after it reports a change. */
const AFTER_CHANGE_MS = 1500;
const POLL_MS = 5000;
const RETRY_MS = 15000;
/** The dashboard or the API server cannot be reached. The page then shows a warning above its last data. */
const UNREACHABLE = [0, 401, 503];

const entries = new Map();
let used = new Set();

/**
 * Returns `{data, error}`, with neither set before the first response.
 * `url` is the cache key. The data is read again when `stamp` or `fetchUrl` changes, and with `poll` every few seconds.
 */
export function load(url, { stamp = '', poll = false, fetchUrl = url } = {}) {
  if (!entries.has(url)) entries.set(url, { notBefore: 0, due: Infinity });
  const entry = Object.assign(entries.get(url), { url: fetchUrl, poll, wanted: `${stamp} ${fetchUrl}` });
  used.add(url);
  readIfDue(entry);
  return entry;
}

/** The error message if some of the displayed data could not be refreshed. */
export function staleReason() {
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

function readIfDue(entry) {
  const now = performance.now();
  if (!entry.busy && now >= entry.notBefore && (entry.asked !== entry.wanted || now >= entry.due)) read(entry);
}

async function read(entry) {
  const changed = entry.asked !== entry.wanted;
  const began = performance.now();
  Object.assign(entry, { busy: true, asked: entry.wanted });
  const outcome = await request(entry.url).then(
    (data) => ({ data, error: null }),
    (error) => ({ data: UNREACHABLE.includes(error.status) ? entry.data : null, error }),
  );
  const now = performance.now();
  // A slow request, such as one for a thousand objects, is repeated less often.
  const took = now - began;
  const pause = outcome.error ? RETRY_MS : changed ? AFTER_CHANGE_MS : POLL_MS;
  const due = entry.poll || outcome.error ? now + Math.max(pause, 10 * took) : Infinity;
  Object.assign(entry, outcome, { busy: false, notBefore: now + Math.min(took, POLL_MS), due });
  redraw();
}

setInterval(() => document.hidden || entries.forEach(readIfDue), 250);
