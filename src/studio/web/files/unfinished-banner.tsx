import type { ReactNode } from 'react';
import { Button } from '../controls/button.js';
import { Banner } from '../controls/states.js';
import { useEditor } from './editor.js';

/** For a save or a run that left out, or was held back by, what a field holds and the file cannot take. */
export function UnfinishedBanner(): ReactNode {
  const { unfinished, change } = useEditor();
  const fields = Object.values(unfinished).map(({ label, reason }) => `${label} is not in the file: ${reason}.`);
  if (fields.length === 0) return null;
  return (
    <Banner severity="warning">
      <span className="grow">{fields.join(' ')}</span>
      <Button onClick={() => change((history) => ({ ...history, unfinished: {} }))}>Discard it</Button>
    </Banner>
  );
}
