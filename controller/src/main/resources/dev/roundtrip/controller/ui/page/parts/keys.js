// Keyboard shortcuts.
import { h } from '../core/dom.js';
import { toggleTheme } from '../core/theme.js';
import { inform } from './dialog.js';

const KEYS = {
  '/': ['Search', () => document.querySelector('input[type=search]')?.focus()],
  j: ['Next row', () => move(1)],
  k: ['Previous row', () => move(-1)],
  Enter: ['Open the row'],
  u: ['Up one level', () => [...document.querySelectorAll('.crumbs a:not([aria-current])')].pop()?.click()],
  t: ['Light or dark', toggleTheme],
  '?': ['This list', showKeys],
  Esc: ['Close a dialog, or leave the search'],
};

export function showKeys() {
  inform(
    'Keyboard',
    h(
      'dl.keys',
      Object.entries(KEYS).map(([key, [text]]) => [h('dt', h('kbd', key)), h('dd', text)]),
    ),
  );
}

function move(step) {
  const rows = [...document.querySelectorAll('[data-row]')].filter((row) => row.checkVisibility());
  const focused = rows.indexOf(document.activeElement);
  const at = focused < 0 ? rows.findIndex((row) => row.hasAttribute('aria-current')) : focused;
  rows[Math.max(0, at + step)]?.focus();
}

export function listenForKeys() {
  document.addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector('dialog')) return;
    let act = KEYS[event.key]?.[1];
    if (event.target.matches('input[type=search]')) {
      const first = () => document.querySelector('[data-row]');
      act = { Escape: () => event.target.blur(), ArrowDown: () => first()?.focus(), Enter: () => first()?.click() }[
        event.key
      ];
    } else if (event.target.matches('input, select')) {
      return;
    }
    if (act) {
      event.preventDefault();
      act();
    }
  });
}
