import { Boxes, History, LoaderCircle, type LucideIcon, Moon, Plus, ShieldCheck, Sun, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import type { StoredOntology } from '../../protocol.js';
import { IconButton } from '../controls/button.js';
import { isUnsaved } from '../document/history.js';
import logo from '../logo.svg';
import { linkTo, type Route } from './route.js';
import { useProject, useSession } from './session.js';
import { useStore } from './store.js';
import { chooseTheme, useTheme } from './theme.js';
import { graphName, roughly } from './wording.js';

interface EntryProps {
  to: Route;
  isCurrent: boolean;
  icon: LucideIcon;
  label: string;
  children?: ReactNode;
}

const Entry = ({ to, isCurrent, icon: Icon, label, children }: EntryProps): ReactNode => (
  <a className="entry" href={linkTo(to)} aria-current={isCurrent ? 'page' : undefined} title={to.graph ?? label}>
    <Icon />
    <span className="clipped grow">{label}</span>
    {children}
  </a>
);

function GraphEntries({ current }: { current?: string }): ReactNode {
  const session = useSession();
  const drafts = useStore(session.drafts);
  const runs = useStore(session.runs);
  return useProject().graphs.map(({ file }) => {
    const draft = drafts.get(file);
    return (
      <Entry key={file} to={{ graph: file }} isCurrent={file === current} icon={Workflow} label={graphName(file)}>
        {(runs.get(file)?.phase ?? 'ended') !== 'ended' && <LoaderCircle className="spinning" aria-label="running" />}
        {draft && isUnsaved(draft) && <span className="dot" title="Unsaved edits" />}
      </Entry>
    );
  });
}

interface Props {
  route: Route;
  ontologies: readonly StoredOntology[];
  onCreate(): void;
}

export function Sidebar({ route, ontologies, onCreate }: Props): ReactNode {
  const { name, clearance } = useProject();
  const other = useTheme() === 'dark' ? 'light' : 'dark';
  const labels = ['PUBLIC', ...clearance].join(', ');
  return (
    <nav className="sidebar" aria-label="Project">
      <header>
        <img src={logo} alt="" />
        <div className="clipped">
          <strong>Finishline</strong>
          <div className="faint clipped">{name}</div>
        </div>
      </header>
      <div className="entries">
        <h2>
          Graphs <IconButton icon={Plus} label="New graph" onClick={onCreate} />
        </h2>
        <GraphEntries current={route.graph} />
        <h2>Objects</h2>
        {ontologies.map(({ name, objects }) => (
          <Entry key={name} to={{ objects: name }} isCurrent={name === route.objects} icon={Boxes} label={name}>
            <span className="faint figure">{roughly(objects)}</span>
          </Entry>
        ))}
        {ontologies.length === 0 && (
          <Entry to={{ objects: '' }} isCurrent={route.objects !== undefined} icon={Boxes} label="None stored yet" />
        )}
        <h2>Activity</h2>
        <Entry to={{ runs: '' }} isCurrent={route.runs !== undefined} icon={History} label="Runs" />
      </div>
      <footer>
        <ShieldCheck />
        <span className="clipped grow" title={`Shows objects marked ${labels}. --clearance adds markings.`}>
          {labels}
        </span>
        <IconButton
          icon={other === 'dark' ? Moon : Sun}
          label={`Use the ${other} theme`}
          onClick={() => chooseTheme(other)}
        />
      </footer>
    </nav>
  );
}
