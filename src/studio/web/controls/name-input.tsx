import { type ComponentProps, type ReactNode, useState } from 'react';

interface Props extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  value: string;
  /** Why the name cannot be taken, if so. */
  refusalOf(name: string): string | undefined;
  onRename(name: string): void;
}

/** A name takes effect on Enter or on leaving it, since half of one may clash with another. */
export function NameInput({ value, refusalOf, onRename, ...rest }: Props): ReactNode {
  const [typed, setTyped] = useState<string>();
  const isChanged = typed !== undefined && typed !== value;
  const refusal = isChanged ? refusalOf(typed) : undefined;
  function finish(): void {
    if (isChanged && !refusal) onRename(typed);
    setTyped(undefined);
  }
  return (
    <span className="name-input">
      <input
        {...rest}
        spellCheck={false}
        data-pending={isChanged || undefined}
        aria-invalid={refusal !== undefined}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={finish}
        onKeyDown={({ key }) => {
          if (key === 'Enter' && !refusal) finish();
          if (key === 'Escape') setTyped(undefined);
        }}
      />
      {refusal && <span role="alert">{refusal}</span>}
    </span>
  );
}
