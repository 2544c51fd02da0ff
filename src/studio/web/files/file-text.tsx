import { type ReactNode, useMemo } from 'react';
import type { Finding } from '../../protocol.js';
import { CodeEditor } from '../code/code-editor.js';
import type { Vocabulary } from '../code/completions.js';
import type { Language } from '../code/languages.js';

interface Props {
  label: string;
  text: string;
  language: Language;
  vocabulary?: Vocabulary;
  /** Those that lie in this file. */
  findings: readonly Finding[];
  revealed?: Finding;
  /** Scrolls to it without taking the focus. */
  isQuiet?: boolean;
  onChange(text: string): void;
}

/** A file's own text. The editor works on line feeds, and a file with CRLF gets them back. */
export function FileText({ text, findings, revealed, isQuiet, onChange, ...rest }: Props): ReactNode {
  const shown = text.replaceAll('\r\n', '\n');
  const lineStarts = [0, ...[...shown.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const marks = findings.flatMap(({ line, column = 1, length = 1, severity, message }) => {
    if (line === undefined || severity === 'note') return [];
    const from = (lineStarts[line - 1] ?? shown.length) + column - 1;
    return { from, to: from + length, severity, message };
  });
  const reveal = useMemo(
    () => (revealed?.line === undefined ? undefined : { line: revealed.line, column: revealed.column ?? 1, isQuiet }),
    [revealed, isQuiet],
  );
  return (
    <CodeEditor
      {...rest}
      size="file"
      value={shown}
      marks={marks}
      reveal={reveal}
      onChange={(value) => onChange(text.includes('\r\n') ? value.replaceAll('\n', '\r\n') : value)}
    />
  );
}
