import { cli, hold, inProject, medians, show, timed } from '../measure.mjs';

export default async function () {
  const { check, bare } = await medians(
    {
      check: () => timed(process.execPath, [cli, 'check', inProject('graphs/poi-cinema.json')]),
      bare: () => timed(process.execPath, ['-e', '0']),
    },
    21,
  );
  show('check of the cinema sample', check);
  show('node -e 0', bare);
  hold('times as long', check.seconds / bare.seconds, { most: 8 });
}
