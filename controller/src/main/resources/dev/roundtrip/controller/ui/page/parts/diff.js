// Unified diffs, with line numbers and the changed part of each line highlighted.
import { h } from '../core/dom.js';

/** Returns `{notes, files}`: the lines that start with `#`, and for each file its name and hunks. */
export function parseDiff(text) {
  const notes = [];
  const files = [];
  let hunk = null;
  for (const line of text.split('\n')) {
    const range = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@/.exec(line);
    if (hunk && (hunk.oldLeft > 0 || hunk.newLeft > 0) && /^[-+ ]/.test(line)) {
      const sign = line[0];
      hunk.lines.push({ sign, text: line.slice(1), old: sign !== '+' && hunk.old++, new: sign !== '-' && hunk.new++ });
      hunk.oldLeft -= sign === '+' ? 0 : 1;
      hunk.newLeft -= sign === '-' ? 0 : 1;
    } else if (range && files.length) {
      const [old, oldLeft, fresh, newLeft] = range.slice(1).map(Number);
      hunk = { old: old || 1, oldLeft, new: fresh || 1, newLeft, lines: [] };
      files.at(-1).hunks.push(hunk);
    } else if (line.startsWith('--- ')) {
      files.push({ name: line.slice(4), hunks: [] });
    } else if (line.startsWith('+++ ') && line !== '+++ /dev/null' && files.length) {
      files.at(-1).name = line.slice(4);
    } else if (line.startsWith('# ')) {
      notes.push(line.slice(2));
    }
  }
  return { notes, files };
}

export function hunks(file) {
  return h(
    'div.diff',
    file.hunks.map((hunk) => {
      const partners = pairUp(hunk.lines);
      return h(
        'div.hunk',
        hunk.lines.map((line) =>
          h(
            'div.line',
            { class: { '+': 'added', '-': 'removed' }[line.sign] },
            h('span.number', line.old),
            h('span.number', line.new),
            h('span.sign', line.sign),
            h('span.text', partners.has(line) ? emphasised(line.text, partners.get(line).text) : line.text),
          ),
        ),
      );
    }),
  );
}

/** Pairs each removed line with its replacement, where a block was replaced by as many lines. */
function pairUp(lines) {
  const partners = new Map();
  for (const { 1: removed, 2: added, index } of lines
    .map((line) => line.sign)
    .join('')
    .matchAll(/(-+)(\+*)/g)) {
    for (let i = index; removed.length === added.length && i < index + removed.length; i++) {
      partners.set(lines[i], lines[i + added.length]).set(lines[i + added.length], lines[i]);
    }
  }
  return partners;
}

function emphasised(text, other) {
  const [mine, theirs] = [text, other].map((each) => each.match(/\w+|./gsu) ?? []);
  const most = Math.min(mine.length, theirs.length);
  let head = 0;
  let tail = 0;
  while (head < most && mine[head] === theirs[head]) head++;
  while (head + tail < most && mine.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const end = mine.length - tail;
  return [
    mine.slice(0, head).join(''),
    end > head && h('mark', mine.slice(head, end).join('')),
    mine.slice(end).join(''),
  ];
}
