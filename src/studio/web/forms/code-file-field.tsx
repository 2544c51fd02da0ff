import type { KeyboardEvent, ReactNode } from 'react';
import { edited, hasEdits, redone, undone } from '../document/history.js';
import { useEditor } from '../files/editor.js';
import { FileBanners } from '../files/file-banners.js';
import { FileText } from '../files/file-text.js';
import { useProjectFile } from '../files/use-project-file.js';
import { useFacts } from './use-field.js';

/** A template or a query that lives in a file. It is checked as it is typed, and saved with the graph. */
export function CodeFileField({ file, isQuery }: { file: string; isQuery: boolean }): ReactNode {
  const { analysis, revealed } = useEditor();
  const facts = useFacts();
  const own = useProjectFile(file);
  const { history, change } = own;

  function undo(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !['z', 'y'].includes(key)) return;
    event.preventDefault();
    change(key === 'z' && !event.shiftKey ? undone : redone);
  }

  return (
    <div className="code-file" onKeyDown={undo}>
      <FileBanners of={own} />
      {history && (
        <>
          <div className="row faint">
            <span className="clipped">{file}</span>
            {hasEdits(history) && <span className="dot" title="Unsaved edits" />}
          </div>
          <FileText
            label={`The text of ${file}`}
            language={isQuery ? 'expression' : 'template'}
            vocabulary={
              isQuery && facts ? { columns: facts.input, variables: facts.variables, functions: [] } : undefined
            }
            text={history.text}
            findings={analysis.findings.filter((finding) => finding.file === file)}
            revealed={revealed?.file === file ? revealed : undefined}
            onChange={(text) => change((latest) => edited(latest, text, 'text'))}
          />
        </>
      )}
    </div>
  );
}
