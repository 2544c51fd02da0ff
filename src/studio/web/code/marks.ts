import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';

/** A stretch of text that a problem underlines. */
export interface Mark {
  readonly from: number;
  readonly to: number;
  readonly severity: string;
  readonly message: string;
}

export const setMarks = StateEffect.define<readonly Mark[]>();

function decorationsOf(marks: readonly Mark[], length: number): DecorationSet {
  const ranges = (length === 0 ? [] : marks).map(({ from, to, severity, message }) => {
    // A mistake at the very end, such as a missing bracket, underlines the last character.
    const start = Math.min(from, length - 1);
    const mark = Decoration.mark({ class: `underlined ${severity}`, attributes: { title: message } });
    return mark.range(start, Math.max(start + 1, Math.min(to, length)));
  });
  return Decoration.set(ranges, true);
}

export const marksField = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, changes, newDoc }) {
    const effect = effects.find((one) => one.is(setMarks));
    return effect ? decorationsOf(effect.value as Mark[], newDoc.length) : decorations.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
