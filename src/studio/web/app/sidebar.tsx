import {
  Boxes,
  History,
  LoaderCircle,
  type LucideIcon,
  Moon,
  Plus,
  Shapes,
  ShieldCheck,
  Sun,
  Workflow,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { StoredOntology } from '../../store-protocol.js';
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
  <a
    className="entry"
    href={linkTo(to)}
    aria-current={isCurrent ? 'page' : undefined}
    title={to.graph ?? to.ontology ?? label}
  >
    <Icon />
    <span className="clipped grow">{label}</span>
    {children}
  </a>
);

function UnsavedDot({ file }: { file: string }): ReactNode {
  const draft = useStore(useSession().drafts).get(file);
  return draft && isUnsaved(draft) && <span className="dot" title="Unsaved edits" />;
}

function GraphEntries({ current }: { current?: string }): ReactNode {
  const runs = useStore(useSession().runs);
  return useProject().graphs.map(({ file }) => (
    <Entry key={file} to={{ graph: file }} isCurrent={file === current} icon={Workflow} label={graphName(file)}>
      {(runs.get(file)?.phase ?? 'ended') !== 'ended' && <LoaderCircle className="spinning" aria-label="running" />}
      <UnsavedDot file={file} />
    </Entry>
  ));
}

/** By their files, since the stored objects below go by the same names. */
const OntologyEntries = ({ current }: { current?: string }): ReactNode =>
  useProject().ontologies.map(({ file }) => (
    <Entry
      key={file}
      to={{ ontology: file }}
      isCurrent={file === current}
      icon={Shapes}
      label={file.split('/').at(-1) ?? file}
    >
      <UnsavedDot file={file} />
    </Entry>
  ));

interface Props {
  route: Route;
  ontologies: readonly StoredOntology[];
  onCreate(kind: 'graph' | 'ontology'): void;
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
          Graphs <IconButton icon={Plus} label="New graph" onClick={() => onCreate('graph')} />
        </h2>
        <GraphEntries current={route.ontology ?? route.graph} />
        <h2>
          Ontologies <IconButton icon={Plus} label="New ontology" onClick={() => onCreate('ontology')} />
        </h2>
        <OntologyEntries current={route.ontology} />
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
