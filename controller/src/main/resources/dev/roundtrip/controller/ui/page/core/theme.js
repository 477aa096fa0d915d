// Light or dark: the system's choice until the user makes one.
import { redraw } from './redraw.js';

const THEME = 'roundtrip-theme';

export function isDark() {
  const chosen = localStorage.getItem(THEME);
  return chosen ? chosen === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
}

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? '';
}

export function toggleTheme() {
  localStorage.setItem(THEME, isDark() ? 'light' : 'dark');
  applyTheme();
  redraw();
}
