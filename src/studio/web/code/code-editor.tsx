import { acceptCompletion, autocompletion } from '@codemirror/autocomplete';
import { standardKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { Annotation, type ChangeSpec } from '@codemirror/state';
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder, tooltips } from '@codemirror/view';
import { type ReactNode, useEffect, useLayoutEffect, useRef } from 'react';
import { classes } from '../app/wording.js';
import { completionsOf, type Vocabulary } from './completions.js';
import { highlighting, type Language } from './languages.js';
import { type Mark, marksField, setMarks } from './marks.js';

interface Props {
  label: string;
  value: string;
  language: Language;
  /** `line` takes no Enter, `block` has room for a few lines, and `file` fills its pane. */
  size: 'line' | 'block' | 'file';
  hint?: string;
  marks?: readonly Mark[];
  vocabulary?: Vocabulary;
  /** The cursor goes there whenever this is a new object. */
  reveal?: { readonly offset: number };
  onChange(value: string): void;
}

const fromOutside = Annotation.define<true>();

/** Only the part that differs, so that the cursor and the scroll position stay. */
function difference(before: string, after: string): ChangeSpec {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
}

function createView(parent: HTMLElement, current: () => Props): EditorView {
  const { value, language, size, hint } = current();
  return new EditorView({
    parent,
    doc: value,
    extensions: [
      EditorView.cspNonce.of(document.querySelector<HTMLElement>('meta[property=csp-nonce]')?.nonce ?? ''),
      size === 'file' ? [lineNumbers(), highlightActiveLine()] : EditorView.lineWrapping,
      highlighting(language),
      bracketMatching(),
      marksField,
      hint ? placeholder(hint) : [],
      tooltips({ position: 'fixed' }),
      autocompletion({ override: [completionsOf(() => current().vocabulary)] }),
      keymap.of([
        { key: 'Tab', run: acceptCompletion },
        { key: 'Enter', run: () => size === 'line' },
        ...standardKeymap,
      ]),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(fromOutside)))
          current().onChange(state.sliceDoc());
      }),
    ],
  });
}

/** It has no undo of its own: the graph's covers it. */
export function CodeEditor(props: Props): ReactNode {
  const { label, value, size, marks = [], reveal } = props;
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useRef(props);
  useLayoutEffect(() => void (latest.current = props));

  useLayoutEffect(() => {
    const created = createView(parent.current as HTMLElement, () => latest.current);
    view.current = created;
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => view.current?.contentDOM.setAttribute('aria-label', label), [label]);

  useLayoutEffect(() => {
    const shown = view.current?.state.sliceDoc() ?? value;
    if (shown !== value)
      view.current?.dispatch({ changes: difference(shown, value), annotations: fromOutside.of(true) });
  }, [value]);

  const marksText = JSON.stringify(marks);
  useEffect(() => view.current?.dispatch({ effects: setMarks.of(JSON.parse(marksText) as Mark[]) }), [marksText]);

  useEffect(() => {
    if (!reveal || !view.current) return;
    const anchor = Math.min(reveal.offset, view.current.state.doc.length);
    view.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    view.current.focus();
  }, [reveal]);

  return (
    <div
      ref={parent}
      className={classes('code-editor', size, marks.some((mark) => mark.severity === 'error') && 'invalid')}
    />
  );
}
