import { type ReactNode, useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { NewGraphDialog } from '../app/new-graph-dialog.js';
import { Button } from '../controls/button.js';
import { Banner } from '../controls/states.js';
import { type History, reloaded } from '../document/history.js';
import { useEditor } from './editor.js';
import type { GraphFile } from './use-graph-file.js';

interface Props {
  history: History;
  error?: Diagnostic;
  change: GraphFile['change'];
}

/** What stands between the page's text and the file, and the ways out that lose neither. */
export function FileBanners({ history: { conflict }, error, change }: Props): ReactNode {
  const { file, text } = useEditor().draft;
  const [isCopying, setCopying] = useState(false);
  const reload = (): void => change((history) => reloaded(history, history.conflict ?? history.saved));
  const copyButton = <Button onClick={() => setCopying(true)}>Save mine as a copy</Button>;
  return (
    <>
      {conflict && (
        <Banner severity="warning">
          <span className="grow">The file has changed on disk, so your edits cannot be saved over it.</span>
          {copyButton}
          <Button onClick={reload}>Load the file</Button>
        </Banner>
      )}
      {error && (
        <Banner severity="error">
          <span className="grow sentence">{[error.message, error.hint].filter(Boolean).join('; ')}</span>
          {error.code === 'missing-file' && copyButton}
        </Banner>
      )}
      {isCopying && (
        <NewGraphDialog copy={{ text, beside: file }} onCreated={reload} onClose={() => setCopying(false)} />
      )}
    </>
  );
}
