// All that a link should carry lives after the `#`: #/NAMESPACE/NAME/VIEW?QUERY.
import { queryOf } from './api.js';
import { redraw } from './redraw.js';

export function route() {
  const [, path, search] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash);
  const [namespace = '', name = '', view = ''] = path.split('/');
  return { namespace, name, view, query: Object.fromEntries(new URLSearchParams(search)) };
}

/** Names of namespaces and GitSyncs need no escaping. */
export function link({ namespace, name } = {}, view = '', query = {}) {
  return `#/${[namespace, name, view].filter(Boolean).join('/')}${queryOf(query)}`;
}

/** The present view with some of its query changed. */
export function amended(changes) {
  const at = route();
  return link(at, at.view, { ...at.query, ...changes });
}

/** Goes there without a step in the browser's history, as typing in a search box should. */
export function amend(changes) {
  history.replaceState(null, '', amended(changes));
  redraw();
}
