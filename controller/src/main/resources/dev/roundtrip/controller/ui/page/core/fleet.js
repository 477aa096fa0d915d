// Every GitSync's summary. A request waits at the server until something changes, and brings only that.
import { request } from './api.js';
import { redraw } from './redraw.js';
import { reloadAll } from './store.js';

const BETWEEN_MS = 250;
const RETRY_MS = 2000;

export const fleet = { syncs: new Map(), about: null, error: null };

export function summaryOf({ namespace, name }) {
  return fleet.syncs.get(`${namespace}/${name}`);
}

export async function followFleet() {
  let since = 0;
  let asking;
  // A browser has six connections to a server, which tabs in the background must not use up.
  document.addEventListener('visibilitychange', () => asking.abort());
  for (;;) {
    asking = new AbortController();
    try {
      if (!document.hidden || !since)
        since = take(await request(`/api/syncs?since=${since}`, { signal: asking.signal }));
    } catch (error) {
      if (!asking.signal.aborted) {
        fleet.error = error;
        since = 0;
        redraw();
      }
    }
    await new Promise((resume) => setTimeout(resume, fleet.error ? RETRY_MS : BETWEEN_MS));
  }
}

function take({ syncs, whole, clock, ...about }) {
  if (fleet.error || (fleet.about && fleet.about.problem !== about.problem)) reloadAll();
  if (whole) fleet.syncs.clear();
  for (const sync of syncs) fleet.syncs.set(`${sync.namespace}/${sync.name}`, sync);
  Object.assign(fleet, { about, error: null });
  redraw();
  return clock;
}
