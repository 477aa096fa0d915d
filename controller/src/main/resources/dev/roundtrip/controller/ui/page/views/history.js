// Who changed what and when, beside the diff of the chosen change.
import { h } from '../core/dom.js';
import { objectLabel } from '../core/format.js';
import { setQuery, linkWithQuery, link } from '../core/router.js';
import { button, empty, whenLoaded } from '../parts/blocks.js';
import { icon } from '../parts/icons.js';
import { plotCard } from '../parts/plot.js';
import { CAUSES, loadTimeline, timeline } from '../parts/timeline.js';
import { commitCard } from './commit.js';

const PAGE = 50;
/** Wider than this, the styles show a change beside the timeline. */
const NARROW = matchMedia('(max-width: 900px)');

export function historyTab(sync, query) {
  const limit = parseInt(query.limit, 10) || PAGE;
  const loaded = loadTimeline(sync, query, limit);
  const current = query.commit ?? loaded.data?.entries[0]?.commit;
  // Put the displayed commit in the URL, so that a copied link opens it even after newer ones have arrived.
  if (current && !query.commit && !NARROW.matches) setQuery({ commit: current });
  const filter = (cause, text) =>
    h(
      'a.chip',
      {
        href: linkWithQuery({ cause, commit: '', limit: '' }),
        'aria-current': cause === (query.cause ?? '') && 'true',
      },
      text,
    );
  return [
    h(
      'nav.chips',
      { 'aria-label': 'Filters' },
      filter('', 'All changes'),
      Object.entries(CAUSES).map(([cause, { plural }]) => filter(cause, plural)),
      query.object &&
        h(
          'span.scope',
          'of ',
          h('a', { href: link(sync, 'object', { object: query.object }) }, objectLabel(query.object)),
          h(
            'a.tool',
            {
              href: linkWithQuery({ object: '', number: '' }),
              title: 'Show every object',
              'aria-label': 'Show every object',
            },
            icon('bad'),
          ),
        ),
    ),
    h(
      'div.history',
      { class: !loaded.data || !current ? 'alone' : query.commit && 'chosen' },
      h(
        'section.card.events',
        { 'aria-label': 'Timeline' },
        whenLoaded(loaded, 'Cannot read the history', ({ entries, more }) => [
          entries.length
            ? timeline(entries, {
                href: ({ commit }) => linkWithQuery({ commit }),
                current,
                bare: Boolean(query.object),
              })
            : empty(
                'commit',
                'Nothing recorded',
                `The state branch has no commit ${query.cause ? 'of this kind' : 'about it'} yet.`,
              ),
          more &&
            h('div.pager', button('Show older', { kind: 'small', onclick: () => setQuery({ limit: limit + PAGE }) })),
        ]),
      ),
      loaded.data &&
        current &&
        h(
          'div.stack.detail',
          h('a.back', { href: linkWithQuery({ commit: '' }) }, icon('left'), 'Timeline'),
          commitCard(sync, current, query.object),
          query.object && plotCard(sync, query),
        ),
    ),
  ];
}
