// Requests to `roundtrip ui`. The token is kept in this origin's storage, which no other port can read.
const TOKEN = 'roundtrip-token';

export class RequestError extends Error {
  /** `status` is 0 if nothing answered. */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Moves the token from the URL to local storage, so that no link or bookmark contains it. */
export function takeToken() {
  const token = new URLSearchParams(location.search).get('token');
  if (token) localStorage.setItem(TOKEN, token);
  history.replaceState(null, '', `/${location.hash}`);
}

/** `?a=1`, without the empty values. Slashes stay, to keep links readable. */
export function queryOf(values) {
  const text = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return text && `?${text.replaceAll('%2F', '/')}`;
}

export function syncUrl({ namespace, name }, rest = '', query = {}) {
  return `/api/syncs/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}${rest}${queryOf(query)}`;
}

export async function request(url, options = {}) {
  let response;
  let body;
  try {
    response = await fetch(url, { ...options, headers: { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` } });
    body = await response.text();
  } catch {
    throw new RequestError(0, 'roundtrip ui does not answer. Start it again, and open the address that it prints');
  }
  const json = response.headers.get('Content-Type')?.startsWith('application/json') ? JSON.parse(body) : null;
  if (!response.ok || !json) {
    throw new RequestError(response.status, json?.error ?? `the dashboard answered ${response.status}`);
  }
  return json;
}
