// Tables, which turn into stacked rows on a phone, and their pages.
import { h } from '../core/dom.js';
import { number } from '../core/format.js';
import { linkWithQuery } from '../core/router.js';

const PAGE = 50;

/** A column is `[heading, cell, class]`. A click anywhere on a row follows its `data-row` link. */
export function table(name, columns, rows, keyOf) {
  return h(
    'table',
    { class: name },
    h(
      'thead',
      h(
        'tr',
        columns.map(([heading, , kind]) => h('th', { scope: 'col', class: kind }, heading)),
      ),
    ),
    h(
      'tbody',
      rows.map((row) =>
        h(
          'tr',
          { key: keyOf(row), onclick: follow },
          columns.map(([heading, cell, kind]) => h('td', { class: kind, 'data-label': heading }, cell(row))),
        ),
      ),
    ),
  );
}

function follow(event) {
  if (!event.target.closest('a, button') && getSelection().isCollapsed) {
    event.currentTarget.querySelector('a[data-row]')?.click();
  }
}

/** Shows the page of `rows` that `query[name]` asks for. */
export function paged(rows, query, name, show) {
  const last = Math.max(1, Math.ceil(rows.length / PAGE));
  const page = Math.min(last, Math.max(1, parseInt(query[name], 10) || 1));
  const first = (page - 1) * PAGE;
  const step = (text, to) =>
    to < 1 || to > last
      ? h('span.button.small', { 'aria-disabled': 'true' }, text)
      : h('a.button.small', { key: text, href: linkWithQuery({ [name]: to > 1 && to }) }, text);
  return [
    show(rows.slice(first, first + PAGE)),
    last > 1 &&
      h(
        'nav.pager',
        { 'aria-label': 'Pages' },
        h(
          'span.quiet',
          `${number(first + 1)}–${number(Math.min(rows.length, first + PAGE))} of ${number(rows.length)}`,
        ),
        step('Previous', page - 1),
        step('Next', page + 1),
      ),
  ];
}
