// What the previewed chart version would change.
import { syncUrl } from '../core/api.js';
import { h } from '../core/dom.js';
import { load } from '../core/store.js';
import { acceptButton } from '../parts/actions.js';
import { outcomeTag, tag } from '../parts/badges.js';
import { card, empty, whenLoaded } from '../parts/blocks.js';
import { hunks, parseDiff } from '../parts/diff.js';
import { icon } from '../parts/icons.js';

const SHOWN_IN_TITLE = /^(Chart \S+ \S+ -> |Accept it with)/;

export function previewTab(sync) {
  if (!sync.previewed) {
    return h(
      'section.card',
      empty('good', 'No version is waiting', sync.chartVersion && `Chart ${sync.chartVersion} is running.`),
    );
  }
  const loaded = load(syncUrl(sync, '/preview'), { stamp: sync.version, poll: true });
  // Accept the version whose diff is displayed, even if a newer one has appeared.
  const version = loaded.data?.version ?? sync.previewed;
  return card(
    `Chart ${sync.chart}, ${sync.chartVersion} → ${version}`,
    acceptButton(sync, version),
    whenLoaded(loaded, 'Cannot show the changes', ({ diff }) => {
      const { notes: all, files } = parseDiff(diff);
      const notes = all.filter((note) => !SHOWN_IN_TITLE.test(note));
      return [
        notes.length > 0 && h('ul.notices', notes.map(noteLine)),
        files.map((file) => h('div.file', h('h3', h('code', file.name.replace(/^(live|planned)\//, ''))), hunks(file))),
        !files.length && h('p.note', 'It changes no object.'),
      ];
    }),
  );
}

function noteLine(note) {
  const [, outcome, text] = /^(?:(kept|conflict|refused): )?(.*)$/s.exec(note);
  const mark = outcome === 'refused' ? tag('bad', outcome) : outcome ? outcomeTag(outcome) : icon('info');
  return h('li', mark, h('span', text));
}
