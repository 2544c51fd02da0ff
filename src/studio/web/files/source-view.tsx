import { type ReactNode, useState } from 'react';
import type { Finding } from '../../protocol.js';
import { useEditor } from './editor.js';
import { ErrorBanner } from './file-banners.js';
import { FileText } from './file-text.js';

/** The open file's JSON. Where it was broken outside, the mistake is said and scrolled to. */
export function SourceView({ label, onTyping }: { label: string; onTyping(): void }): ReactNode {
  const { draft, tree, analysis, revealed, edit } = useEditor();
  const [typed, setTyped] = useState<string>();
  const findings = analysis.findings.filter(({ offset }) => offset !== undefined);
  const broken = tree || typed === draft.text ? undefined : findings.find(({ severity }) => severity === 'error');
  const [shown, setShown] = useState<Finding>();
  if (broken && (broken.offset !== shown?.offset || broken.message !== shown?.message)) setShown(broken);

  function change(text: string): void {
    onTyping();
    setTyped(text);
    edit(() => text, 'source');
  }

  return (
    <>
      {broken && <ErrorBanner error={{ ...broken, message: `line ${broken.line}: ${broken.message}` }} />}
      <FileText
        label={label}
        language="json"
        text={draft.text}
        findings={findings}
        revealed={broken ? shown : revealed?.offset === undefined ? undefined : revealed}
        isQuiet={broken !== undefined}
        onChange={change}
      />
    </>
  );
}
