// What the chart version that waits would change.
import { syncUrl } from '../core/api.js';
import { h } from '../core/dom.js';
import { load } from '../core/store.js';
import { acceptButton } from '../parts/actions.js';
import { card, empty, once } from '../parts/blocks.js';
import { hunks, parseDiff } from '../parts/diff.js';
import { icon } from '../parts/icons.js';

export function previewTab(sync) {
  if (!sync.previewed) {
    return h('section.card', empty('good', 'No version is waiting', sync.chartVersion && `Chart ${sync.chartVersion} is running.`));
  }
  const loaded = load(syncUrl(sync, '/preview'), { stamp: sync.version, poll: true });
  // The version to accept is the one whose diff is on show.
  const version = loaded.data?.version ?? sync.previewed;
  return card(`Chart ${sync.chart}, ${sync.chartVersion} → ${version}`, acceptButton(sync, version),
    once(loaded, 'Cannot show the changes', ({ diff }) => {
      const { notes, files } = parseDiff(diff);
      return [
        notes.length > 0 && h('ul.notices', notes.map((note) =>
          h('li', icon(/^(conflict|refused):/.test(note) ? 'warn' : 'info'), h('span', note)))),
        files.map((file) => h('div.file', h('h3', h('code', file.name.replace(/^(live|planned)\//, ''))), hunks(file))),
        !files.length && h('p.note', 'It changes no object.'),
      ];
    }));
}
