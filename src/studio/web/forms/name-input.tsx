import type { ComponentProps, ReactNode } from 'react';
import { useUnfinished } from './use-field.js';

interface Props extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  'aria-label': string;
  value: string;
  /** Why the name cannot be taken, if so. */
  refusalOf(name: string): string | undefined;
  onRename(name: string): void;
}

/** A name takes effect on Enter or on leaving it, since half of one may clash with another. */
export function NameInput({ value, refusalOf, onRename, ...rest }: Props): ReactNode {
  const [unfinished, setUnfinished] = useUnfinished(rest['aria-label']);
  const refusal = unfinished && refusalOf(unfinished.typed);
  function finish(): void {
    if (!unfinished || refusal) return;
    setUnfinished();
    onRename(unfinished.typed);
  }
  return (
    <span className="name-input">
      <input
        {...rest}
        spellCheck={false}
        data-pending={unfinished && true}
        aria-invalid={refusal !== undefined}
        value={unfinished?.typed ?? value}
        onChange={({ target: { value: typed } }) =>
          setUnfinished(typed === value ? undefined : { typed, reason: refusalOf(typed) ?? 'Enter takes it in' })
        }
        onBlur={finish}
        onKeyDown={({ key }) => {
          if (key === 'Enter') finish();
          if (key === 'Escape') setUnfinished();
        }}
      />
      {refusal && <span role="alert">{refusal}</span>}
    </span>
  );
}
