// A short message about an action's result. Warnings and errors stay until they are clicked.
import { h } from '../core/dom.js';
import { icon } from './icons.js';

const SHOWN_MS = 7000;

export function toast(text, tone = 'good') {
  const toasts = document.getElementById('toasts');
  if ([...toasts.children].some((shown) => !shown.matches('.good') && shown.textContent === text)) return;
  const line = h('div.toast', { class: tone, onclick: () => line.remove() }, icon(tone), h('span', text));
  toasts.querySelector('.good')?.remove();
  toasts.append(line);
  if (tone === 'good') setTimeout(() => line.remove(), SHOWN_MS);
}
