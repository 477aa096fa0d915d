// Warns if no controller is serving a GitSync, so that its status may be out of date.
import { sentence } from '../core/format.js';
import { callout } from './blocks.js';

export function controllerCallout(sync) {
  if (sync.state === 'unserved') {
    return callout(
      'bad',
      'No controller is serving this GitSync',
      `${sentence(sync.servingCause)} Nothing is deployed, undone or recorded, and what you see is its last report.`,
    );
  }
  return (
    sync.serving === 'UNKNOWN' &&
    callout('idle', 'Cannot tell whether a controller is running', sentence(sync.servingCause), { picture: 'info' })
  );
}
