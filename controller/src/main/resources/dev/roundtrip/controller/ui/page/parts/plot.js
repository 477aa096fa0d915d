// A step chart of a number's live value and, dashed, its value in Git. X positions are percentages, to fit any width.
import { syncUrl } from '../core/api.js';
import { h, svg } from '../core/dom.js';
import { moment, number, path } from '../core/format.js';
import { redraw } from '../core/redraw.js';
import { setQuery, link } from '../core/router.js';
import { load } from '../core/store.js';
import { card, choice } from './blocks.js';
import { causeOf } from './timeline.js';

const TOP = 10;
const BOTTOM = 140;
const LAST = 94;

let hovered = null;

/** Returns nothing if the object has no number to plot. */
export function plotCard(sync, query) {
  const all = load(syncUrl(sync, '/numbers', { object: query.object }), { stamp: sync.stateRevision }).data ?? [];
  const series = all.find((each) => each.path === query.number) ?? all[0];
  return (
    series &&
    card(
      'Over time',
      all.length > 1
        ? choice(
            'Number',
            all.map((each) => [each.path, each.path]),
            series.path,
            (chosen) => setQuery({ number: chosen }),
          )
        : path(series.path),
      plot(series, hovered ?? query.commit, (point) =>
        link(sync, 'history', { object: query.object, number: query.number, commit: point.commit }),
      ),
    )
  );
}

function plot({ path: field, points }, chosen, href) {
  const ticks = scale(points.flatMap((point) => [point.live, point.declared]).filter((value) => value !== null));
  const y = (value) => BOTTOM - ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (BOTTOM - TOP);
  const xs = [...positions(points), 100];
  const x = (i) => `${xs[i]}%`;
  const steps = (name) =>
    points.map(
      (point, i) =>
        point[name] !== null && [
          svg('line', { x1: x(i), x2: x(i + 1), y1: y(point[name]), y2: y(point[name]) }),
          points[i - 1]?.[name] != null &&
            svg('line', { x1: x(i), x2: x(i), y1: y(points[i - 1][name]), y2: y(point[name]) }),
        ],
    );
  const shown = points.find((point) => point.commit === chosen) ?? points.at(-1);
  const point = (commit) => () => {
    hovered = commit;
    redraw();
  };

  return h(
    'figure.plot',
    h(
      'figcaption',
      h('strong', shown.live === null ? 'none' : number(shown.live)),
      h('span', shown.author, h('small', moment(shown.time))),
    ),
    svg(
      'svg.chart',
      {
        height: BOTTOM + 24,
        role: 'img',
        'aria-label': `${field}: ${points.map((each) => each.live ?? 'none').join(', ')}`,
      },
      svg(
        'g.axis',
        ticks.map((tick) => [
          svg('line', { x1: 0, x2: '100%', y1: y(tick), y2: y(tick) }),
          svg(
            'text',
            { x: -8, y: y(tick) + 4, 'text-anchor': 'end' },
            tick.toLocaleString(undefined, { notation: 'compact' }),
          ),
        ]),
        svg('text', { x: 0, y: BOTTOM + 19 }, clock(points[0], points)),
        points.length > 1 &&
          svg('text', { x: '100%', y: BOTTOM + 19, 'text-anchor': 'end' }, clock(points.at(-1), points)),
      ),
      svg(
        'g.area',
        points.map(
          (each, i) =>
            each.live !== null &&
            svg('rect', {
              x: x(i),
              width: `${xs[i + 1] - xs[i]}%`,
              y: Math.min(y(each.live), y(0)),
              height: Math.abs(y(0) - y(each.live)),
            }),
        ),
      ),
      svg('g.declared', steps('declared')),
      svg('g.live', steps('live')),
      points.map(
        (each, i) =>
          each.live !== null &&
          svg(
            'a',
            {
              href: href(each),
              tabindex: -1,
              onclick: point(null),
              onpointerenter: point(each.commit),
              onpointerleave: point(null),
            },
            svg('circle', {
              class: causeOf(each).tone,
              cx: x(i),
              cy: y(each.live),
              r: each === shown ? 6 : points.length > 40 ? 3 : 4.5,
            }),
          ),
      ),
    ),
    h(
      'div.legend',
      h('span.live', 'Live'),
      h('span.declared', 'Git'),
      [...new Map(points.map((each) => [causeOf(each).text, causeOf(each).tone]))].map(([text, tone]) =>
        h('span.cause', { class: tone }, text),
      ),
    ),
  );
}

/** Commit times have whole seconds, so the commits of one second are spread across it. */
function positions(points) {
  let latest = 0;
  const times = [...Map.groupBy(points, (point) => (latest = Math.max(latest, Date.parse(point.time))))].flatMap(
    ([time, group]) => group.map((_, i) => time + (1000 * i) / group.length),
  );
  return times.map((time) => ((time - times[0]) / (times.at(-1) - times[0] || 1)) * LAST);
}

/** Round tick values that cover these values and zero. */
function scale(values) {
  const low = Math.min(0, ...values);
  const high = Math.max(0, ...values) || (low === 0 ? 1 : 0);
  const rough = Math.max((high - low) / 4, values.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function clock(point, points) {
  const today = new Date(points[0].time).toDateString() === new Date().toDateString();
  const form = today ? { timeStyle: 'medium' } : { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' };
  return new Date(point.time).toLocaleString(undefined, form);
}
