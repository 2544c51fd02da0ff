import { acceptCompletion, autocompletion, moveCompletionSelection } from '@codemirror/autocomplete';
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
  reveal?: { readonly line: number; readonly column: number; readonly isQuiet?: boolean };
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

/** Left to itself, the browser would carry the colour of the replaced text over in a style attribute, which the page forbids. */
function replaceSelection(event: InputEvent, view: EditorView): boolean {
  const selected = getSelection();
  const range = selected?.rangeCount ? selected.getRangeAt(0) : undefined;
  if (event.inputType !== 'insertText' || event.data === null || !range || range.collapsed) return false;
  const from = view.posAtDOM(range.startContainer, range.startOffset);
  const to = view.posAtDOM(range.endContainer, range.endOffset);
  const insert = view.state.toText(event.data);
  const selection = { anchor: from + insert.length };
  view.dispatch({ changes: { from, to, insert }, selection, userEvent: 'input.type', scrollIntoView: true });
  return true;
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
      // Nothing is chosen at first, or Enter after a whole word such as `null` would turn it into `nullif(`.
      autocompletion({
        selectOnOpen: false,
        interactionDelay: 0,
        override: [completionsOf(() => current().vocabulary)],
      }),
      keymap.of([
        {
          key: 'Tab',
          run: (view) => acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view)),
        },
        { key: 'Enter', run: () => size === 'line' },
        ...standardKeymap,
      ]),
      EditorView.domEventHandlers({ beforeinput: replaceSelection }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((one) => one.annotation(fromOutside)))
          current().onChange(state.sliceDoc());
      }),
    ],
  });
}

/** It has no undo of its own: that of its file covers it. */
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
    const { doc } = view.current.state;
    const anchor = Math.min(doc.line(Math.min(reveal.line, doc.lines)).from + reveal.column - 1, doc.length);
    view.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    if (!reveal.isQuiet) view.current.focus();
  }, [reveal]);

  return (
    <div
      ref={parent}
      className={classes('code-editor', size, marks.some((mark) => mark.severity === 'error') && 'invalid')}
    />
  );
}
