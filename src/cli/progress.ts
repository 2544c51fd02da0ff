import { counted } from '../data/counts.js';
import type { RunEvent } from '../index.js';

export interface ProgressBar {
  show(progress: Extract<RunEvent, { type: 'progress' }>): void;
  /** Clears its line until the next `show`. */
  hide(): void;
}

export async function progressBar(): Promise<ProgressBar> {
  const { default: progress } = await import('cli-progress');
  const bar = new progress.SingleBar(
    {
      stream: process.stderr,
      format: '{bar} {percentage}%  {duration_formatted}  {doing}',
      barsize: 24,
      clearOnComplete: true,
    },
    progress.Presets.shades_classic,
  );
  let isShown = false;
  return {
    show({ nodes, fraction = 1 }) {
      // A quick reader is far ahead of a slow service, so the node that lags most sets the pace.
      const running = Object.entries(nodes).filter(([, { status }]) => status === 'running');
      const rowsRead = Math.max(1, ...Object.values(nodes).map((node) => node.in));
      const backlog = (node: (typeof nodes)[string]): number =>
        node.in - node.out - node.rejected - (node.counts.unmatched ?? 0);
      const [slowest] = running.toSorted(([, left], [, right]) => backlog(right) - backlog(left));
      const done = fraction * (1 - Math.max(0, slowest ? backlog(slowest[1]) : 0) / rowsRead);
      const payload = { doing: slowest ? `${slowest[0]}: ${counted(slowest[1].out, 'row')}` : 'finishing' };
      if (!isShown) bar.start(1000, 0, payload);
      isShown = true;
      bar.update(Math.floor(done * 1000), payload);
    },
    hide() {
      if (isShown) bar.stop();
      isShown = false;
    },
  };
}
