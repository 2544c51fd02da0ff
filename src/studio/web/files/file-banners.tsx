import { type ReactNode, useState } from 'react';
import type { Diagnostic } from '../../protocol.js';
import { call } from '../app/calls.js';
import { Button } from '../controls/button.js';
import { NameDialog } from '../controls/name-dialog.js';
import { Banner } from '../controls/states.js';
import { reloaded } from '../document/history.js';
import type { ProjectFile } from './use-project-file.js';

export const ErrorBanner = ({ error, children }: { error: Diagnostic; children?: ReactNode }): ReactNode => (
  <Banner severity="error">
    <span className="grow sentence">{[error.message, error.hint].filter(Boolean).join('; ')}</span>
    {children}
  </Banner>
);

/** What stands between the page's text and the file, and the ways out that lose neither. */
export function FileBanners({ of, onCopied }: { of: ProjectFile; onCopied?(file: string): void }): ReactNode {
  const { file, history, error, change, save } = of;
  const [isCopying, setCopying] = useState(false);
  const reload = (): void => change((latest) => reloaded(latest, latest.conflict ?? latest.saved));
  const copyButton = history && <Button onClick={() => setCopying(true)}>Save mine as a copy</Button>;

  async function copy(name: string): Promise<void> {
    const copied = await call('create', { name, copy: { text: history?.text ?? '', beside: file } });
    reload();
    onCopied?.(copied.file);
  }

  return (
    <>
      {history?.conflict && (
        <Banner severity="warning">
          <span className="grow">The file has changed on disk, so your edits cannot be saved over it.</span>
          {copyButton}
          <Button onClick={reload}>Load the file</Button>
        </Banner>
      )}
      {error?.code === 'missing-file' ? (
        <Banner severity="error">
          <span className="grow">{history ? `${file} has been moved or removed.` : `There is no file ${file}.`}</span>
          {copyButton}
          <Button onClick={() => void save(true)}>{history ? 'Save it here again' : 'Create it'}</Button>
        </Banner>
      ) : (
        error && <ErrorBanner error={error} />
      )}
      {isCopying && (
        <NameDialog
          title="Save as a copy"
          example="mine"
          help="It becomes a file beside this one."
          create={copy}
          onClose={() => setCopying(false)}
        />
      )}
    </>
  );
}
