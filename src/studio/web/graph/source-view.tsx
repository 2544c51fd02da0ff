import { type ReactNode, useMemo } from 'react';
import type { Finding } from '../../protocol.js';
import { CodeEditor } from '../code/code-editor.js';
import { useEditor } from './editor.js';

/** The file's own text. The editor works on line feeds, and a file with CRLF gets them back. */
export function SourceView({ reveal, onTyping }: { reveal?: Finding; onTyping(): void }): ReactNode {
  const { draft, analysis, edit } = useEditor();
  const shown = (text: string): string => text.replaceAll('\r\n', '\n');
  const marks = analysis.findings.flatMap(({ offset, length = 1, severity, message }) => {
    if (offset === undefined || severity === 'note') return [];
    const from = shown(draft.text.slice(0, offset)).length;
    return { from, to: from + length, severity, message };
  });
  const hasReturns = draft.text.includes('\r\n');
  const cursor = useMemo(
    () => reveal && { offset: (reveal.offset ?? 0) - (hasReturns ? (reveal.line ?? 1) - 1 : 0) },
    [reveal, hasReturns],
  );

  function change(value: string): void {
    onTyping();
    edit(() => (hasReturns ? value.replaceAll('\n', '\r\n') : value), 'source');
  }

  return (
    <CodeEditor
      label="The graph's JSON"
      language="json"
      size="file"
      value={shown(draft.text)}
      marks={marks}
      reveal={cursor}
      onChange={change}
    />
  );
}
