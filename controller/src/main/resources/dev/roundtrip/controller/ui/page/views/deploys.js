// The deploys that the GitSync's status lists, to choose one to roll back to.
import { h } from '../core/dom.js';
import { ago, short } from '../core/format.js';
import { rollbackButton } from '../parts/actions.js';
import { tag } from '../parts/badges.js';
import { empty, reasons } from '../parts/blocks.js';
import { table } from '../parts/table.js';

export function deploysTab(sync) {
  const deploys = (sync.status.history ?? []).map((deploy, position) => ({ ...deploy, position }));
  const content = deploys.length
    ? table(
        'deploys',
        [
          [
            'Commit',
            (deploy) =>
              h(
                'div.named',
                h('span.name', deploy.subject),
                deploy.position === 0 && tag('good', 'latest'),
                deploy.rollback && tag('idle', 'rollback'),
              ),
            'lead',
          ],
          ['Revision', (deploy) => h('code.hash', short(deploy.revision))],
          ...(sync.chart ? [['Chart', (deploy) => deploy.chartVersion]] : []),
          ['Applied', (deploy) => ago(deploy.time)],
          [
            '',
            (deploy) => deploy.position > 0 && rollbackButton(sync, deploy.position, 'Roll back to this', 'small'),
            'end',
          ],
        ],
        deploys,
        (deploy) => `${deploy.time} ${deploy.revision}`,
      )
    : empty('commit', 'No deploys yet', 'Each commit that changes what is rendered is listed here.');
  return h('section.card', { 'aria-label': 'Deploys' }, content, reasons(content));
}
