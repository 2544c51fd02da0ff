import { Workflow } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button } from '../controls/button.js';
import { Banner, EmptyState, Loading } from '../controls/states.js';
import { GraphPage } from '../graph/graph-page.js';
import { ObjectsPage } from '../objects/objects-page.js';
import { NewOntologyDialog } from '../ontology/new-ontology-dialog.js';
import { OntologyPage } from '../ontology/ontology-page.js';
import { RunsPage } from '../runs/runs-page.js';
import { useCall } from './calls.js';
import { FaultBoundary } from './fault-boundary.js';
import { NewGraphDialog } from './new-graph-dialog.js';
import { linkTo, useRoute } from './route.js';
import { useProject, useSession } from './session.js';
import { Sidebar } from './sidebar.js';
import { useStore } from './store.js';

function Workspace(): ReactNode {
  const project = useProject();
  const route = useRoute();
  const [creating, setCreating] = useState<'graph' | 'ontology'>();
  const ontologies = useCall('ontologies', {}, { stamp: project.stamps.store });
  const isNowhere = (route.graph ?? route.ontology ?? route.objects ?? route.runs) === undefined;
  const first = project.graphs.find(({ file }) => file.startsWith('graphs/')) ?? project.graphs.at(0);

  useEffect(() => {
    document.title = `${project.name} · Finishline studio`;
    if (isNowhere && first) location.replace(linkTo({ graph: first.file }));
  }, [project.name, isNowhere, first]);

  return (
    <div className="workspace">
      <Sidebar route={route} ontologies={ontologies.answer ?? []} onCreate={setCreating} />
      <main>
        <FaultBoundary key={route.ontology ?? route.graph ?? route.objects}>
          {route.ontology !== undefined && <OntologyPage file={route.ontology} graph={route.graph} />}
          {route.graph !== undefined && route.ontology === undefined && <GraphPage file={route.graph} />}
          {route.objects !== undefined && <ObjectsPage route={route} stored={ontologies} />}
          {route.runs !== undefined && <RunsPage route={route} />}
          {isNowhere && !first && (
            <EmptyState icon={Workflow} title="This folder has no graph yet">
              <p>
                Make one here, or run <code>finishline init</code> in a terminal for a small project that works.
              </p>
              <Button variant="primary" onClick={() => setCreating('graph')}>
                Make a graph
              </Button>
            </EmptyState>
          )}
        </FaultBoundary>
      </main>
      {creating === 'graph' && <NewGraphDialog onClose={() => setCreating(undefined)} />}
      {creating === 'ontology' && <NewOntologyDialog onClose={() => setCreating(undefined)} />}
    </div>
  );
}

export function App(): ReactNode {
  const session = useSession();
  const project = useStore(session.project);
  const isConnected = useStore(session.isConnected);
  return (
    <>
      {!isConnected && (
        <Banner severity="error">
          <span>
            The studio has stopped. Start <code>finishline studio</code> again and open the address that it prints.
            Unsaved edits can be copied from a graph's JSON view.
          </span>
        </Banner>
      )}
      {project ? <Workspace /> : <Loading />}
    </>
  );
}
