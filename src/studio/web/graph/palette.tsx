import { Search } from 'lucide-react';
import { Fragment, type KeyboardEvent, type ReactNode, useState } from 'react';
import { actionsCalled } from '../../../graph/action-words.js';
import type { ActionInfo } from '../../protocol.js';
import { Dialog } from '../controls/dialog.js';
import { Prose } from '../controls/prose.js';
import { addNode, idFor, takersOf } from '../document/graph-edits.js';
import { ActionIcon } from './action-icon.js';
import { useEditor } from '../files/editor.js';

const VERBS = [
  ['write', /^(save|export|output|store)$/],
  ['read', /^(load|open|import|input|extract)$/],
] as const;

/** By group; with a search, those whose names match come first. */
function matching(actions: readonly ActionInfo[], search: string): ActionInfo[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const groups = [...new Set(actions.map(({ group }) => group))];
  if (words.length === 0)
    return actions.toSorted((left, right) => groups.indexOf(left.group) - groups.indexOf(right.group));
  const others = actionsCalled(search.trim());
  const verb = VERBS.find(([, synonyms]) => synonyms.test(words[0]))?.[0];
  const holds = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const rankOf = ({ name, summary, group, description = '' }: ActionInfo): number =>
    [
      name.toLowerCase() === words.join(''),
      holds(name),
      others.includes(name) || (verb !== undefined && name.startsWith(verb) && holds(`${words[0]} ${name} ${summary}`)),
      holds(`${name} ${summary} ${group}`),
      holds(`${name} ${summary} ${description}`),
    ].indexOf(true);
  return actions.filter((action) => rankOf(action) >= 0).sort((left, right) => rankOf(left) - rankOf(right));
}

const keepInView = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'nearest' });

export function Palette({ onAdded, onClose }: { onAdded(): void; onClose(): void }): ReactNode {
  const { catalog, nodes, selected, select, edit } = useEditor();
  const [search, setSearch] = useState('');
  const [active, setActive] = useState(0);
  const found = matching(catalog?.actions ?? [], search);

  const takers = selected ? takersOf(nodes, selected.id).map(({ target }) => `“${target}”`) : [];
  const isBetween = takers.length > 0 && found[active]?.isStep && found[active].inputs !== 'none';

  function add(action: ActionInfo, { shiftKey }: { shiftKey: boolean }): void {
    const id = idFor(action, nodes);
    edit((text) => addNode(text, id, action, selected?.id, shiftKey || !action.isStep));
    select(id);
    onClose();
    onAdded();
  }

  function press(event: KeyboardEvent): void {
    if (found.length === 0 || !['ArrowDown', 'ArrowUp', 'Enter'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Enter') add(found[active], event);
    else setActive((active + (event.key === 'ArrowDown' ? 1 : -1) + found.length) % found.length);
  }

  return (
    <Dialog label="Add a node" className="palette" onClose={onClose}>
      <label className="row">
        <Search />
        <input
          role="combobox"
          aria-label="Search actions"
          aria-expanded
          aria-controls="actions"
          aria-activedescendant={`action-${active}`}
          placeholder="Search actions: csv, join, geocode…"
          value={search}
          onKeyDown={press}
          onChange={(event) => {
            setSearch(event.target.value);
            setActive(0);
          }}
        />
      </label>
      <div id="actions" role="listbox" aria-label="Actions" tabIndex={-1}>
        {found.map((action, index) => (
          <Fragment key={action.name}>
            {search.trim() === '' && action.group !== found[index - 1]?.group && <h3>{action.group}</h3>}
            <div
              id={`action-${index}`}
              role="option"
              aria-selected={index === active}
              ref={index === active ? keepInView : undefined}
              onMouseMove={() => setActive(index)}
              onClick={(event) => add(action, event)}
            >
              <ActionIcon action={action} />
              <div className="grow">
                <strong>{action.name}</strong>
                <div className="faint clipped">
                  <Prose text={action.summary} />
                </div>
              </div>
            </div>
          </Fragment>
        ))}
        {catalog && found.length === 0 && (
          <p className="faint padded">No action matches. A Script or a plugin can do what these do not.</p>
        )}
      </div>
      <footer className="faint">
        <span className="grow">
          {!selected && 'Select a node first, and the new one follows it.'}
          {selected && !isBetween && `It follows “${selected.id}”.`}
          {selected &&
            isBetween &&
            `It goes between “${selected.id}” and ${takers.join(', ')}. With Shift, it starts a branch.`}
        </span>
        <kbd>↑</kbd>
        <kbd>↓</kbd> choose <kbd>Enter</kbd> add
      </footer>
    </Dialog>
  );
}
